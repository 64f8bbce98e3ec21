// A GEMM with few rows, as in a decode step's projections: the problem, and what a variant provides.
#pragma once

#include <cstdint>

#include "../harness/registration.h"

namespace gemm {

using harness::bf16;
using harness::Buffer;
using harness::ceil_div;
using harness::Params;
using harness::round_up;

/** Every variant cuts K at multiples of this many values, so the gate knows where a border can lie. */
constexpr int kBorderStep = 32;

struct Shape {
  int m, n, k;
  bool fp8;  // e4m3 operands; otherwise bf16

  __host__ __device__ int value_bytes() const { return fp8 ? 1 : 2; }
  __host__ __device__ int row_bytes() const { return k * value_bytes(); }
  __host__ __device__ size_t outputs() const { return size_t(m) * n; }
};

/** One copy of the tensors: out = x · weightsᵀ, summed in fp32. In fp8, each operand has a scale that multiplies it. */
struct Problem : Shape {
  const uint8_t* x;        // [m][k]
  const uint8_t* weights;  // [n][k]
  const float *x_scale, *weight_scale;
  bf16* out;  // [m][n]
};

/** Throws Unsupported unless every row starts on a 16-byte border. */
inline void require_aligned_rows(const Shape& shape) {
  if (shape.row_bytes() % 16 == 0) return;
  throw harness::Unsupported("k = " + std::to_string(shape.k) + " breaks the 16-byte alignment of rows: in " +
                             (shape.fp8 ? "fp8, k must be a multiple of 16" : "bf16, k must be a multiple of 8"));
}

class Variant : public harness::Candidate {
 public:
  virtual void multiply(harness::Call& call, const Problem& problem) = 0;
  /** Work that needs the inputs, such as timing a library's candidates. It runs once, before any graph is captured. */
  virtual void tune() {}

  void run(harness::Call& call) final { multiply(call, copies[call.copy]); }
  std::vector<Problem> copies;
};

using Registration = harness::Registration<Variant, Shape>;

/** Runs the variant `launches` times. An output whose bits ever differ becomes NaN, so that the gate fails it. */
std::unique_ptr<Variant> repeated(std::unique_ptr<Variant> variant, const Shape& shape, int launches);

/** The oracle: the definition, summed in float64. [m][n] */
Buffer<float> solve_naively(const Problem& problem);

}  // namespace gemm
