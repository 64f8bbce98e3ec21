// GEMM as the harness sees it: a problem from a shape or from a golden bundle.

#include "inputs.h"

namespace gemm {
namespace {

using harness::BadInput;
using harness::integer;

Shape shape_of(const Params& params) {
  const Shape shape{integer(params, "m", 1, 4096), integer(params, "n", 1, 1 << 20), integer(params, "k", 1, 1 << 20),
                    integer(params, "fp8", 0, 1) == 1};
  if (double(std::max(shape.m, shape.n)) * shape.row_bytes() > INT_MAX || shape.outputs() > INT_MAX) {
    throw BadInput("m, n and k give a tensor that is more than a kernel can index");
  }
  return shape;
}

size_t weight_bytes(const Shape& shape) { return size_t(shape.n) * shape.row_bytes(); }

class GemmWorkload : public harness::Workload {
 public:
  GemmWorkload(const Shape& shape, int copies)
      : shape_(shape), copies_(copies), inputs_(shape, copies), out_(shape.outputs()) {}

  Params shape() const override { return {{"m", shape_.m}, {"n", shape_.n}, {"k", shape_.k}, {"fp8", shape_.fp8}}; }
  int copies() const override { return copies_; }
  Buffer<bf16>& output() override { return out_; }
  int row_length() const override { return shape_.n; }
  Buffer<float> solve() override { return solve_naively(inputs_.problem(0, nullptr)); }

  Params facts() const override {
    return {{"unique_bytes", weight_bytes(shape_)}, {"flops", 2.0 * shape_.outputs() * shape_.k}};
  }

  harness::Candidate& prepare(const harness::Job& job) override {
    const int launches = integer(job.settings, "launches", 1, 10'000, 1);
    Variant& variant = *variants_.emplace_back(repeated(Registration::create(job, shape_), shape_, launches));
    for (int copy = 0; copy < copies_; ++copy) variant.copies.push_back(inputs_.problem(copy, out_.data()));
    variant.tune();
    return variant;
  }

 protected:
  Shape shape_;
  int copies_;
  Inputs inputs_;
  Buffer<bf16> out_;
  std::vector<std::unique_ptr<Variant>> variants_;
};

class DrawnWorkload : public GemmWorkload {
 public:
  /** It draws at once, so that a variant is tuned on real values. */
  DrawnWorkload(const Shape& shape, int copies) : GemmWorkload(shape, copies) { inputs_.draw(0); }

  const Buffer<float>* golden() const override { return nullptr; }
  void draw(int round) override { inputs_.draw(round + 1); }
};

/** A bundle's tensors, read and checked before any of it reaches the GPU. */
struct Golden {
  explicit Golden(const harness::Bundle& bundle) {
    if (bundle.metadata("family") != "gemm") throw BadInput("it is a bundle for " + bundle.metadata("family"));
    const std::vector<int> dims = bundle.shape("x", 2);
    const bool fp8 = bundle.metadata("operands") == "e4m3";
    shape = shape_of({{"m", dims[0]}, {"n", bundle.shape("weights", 2)[0]}, {"k", dims[1]}, {"fp8", fp8}});
    x = operand(bundle, "x", shape.m);
    weights = operand(bundle, "weights", shape.n);
    if (fp8) scales = bundle.tensor<float>("scales", "F32", {2});
    expected = bundle.tensor<float>("expected", "F32", {shape.m, shape.n});
  }

  std::vector<uint8_t> operand(const harness::Bundle& bundle, const std::string& name, int rows) const {
    if (shape.fp8) return bundle.tensor<uint8_t>(name, "F8_E4M3", {rows, shape.k});
    const std::vector<bf16> values = bundle.tensor<bf16>(name, "BF16", {rows, shape.k});
    const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
    return {bytes, bytes + values.size() * sizeof(bf16)};
  }

  Shape shape;
  std::vector<uint8_t> x, weights;
  std::vector<float> scales{1, 1}, expected;
};

class GoldenWorkload : public GemmWorkload {
 public:
  explicit GoldenWorkload(const Golden& golden) : GemmWorkload(golden.shape, 1), expected_(golden.expected) {
    inputs_.upload(golden.x.data(), golden.weights.data(), golden.scales);
  }

  const Buffer<float>* golden() const override { return &expected_; }
  void draw(int) override {}

 private:
  Buffer<float> expected_;
};

}  // namespace
}  // namespace gemm

namespace harness {

std::unique_ptr<Workload> make_workload(const Params& params, size_t span_bytes) {
  constexpr int kMaxCopies = 4096;
  const gemm::Shape shape = gemm::shape_of(params);
  const int copies = copies_for(span_bytes, gemm::weight_bytes(shape));
  if (copies > kMaxCopies) throw BadInput("n × k is too small to time: the copies of the weights cannot outgrow L2");
  return std::make_unique<gemm::DrawnWorkload>(shape, copies);
}

std::unique_ptr<Workload> load_workload(const Bundle& bundle) {
  return std::make_unique<gemm::GoldenWorkload>(gemm::Golden(bundle));
}

std::vector<Job> every_job() { return gemm::Registration::jobs_to_check(); }

}  // namespace harness
