// The peer `cublas`: cuBLASLt with a workspace, at the fastest of its heuristic's candidates. In fp8 it keeps the
// default of summing in fp32, as our kernels do.

#include "../gemm/gemm.h"

#if __has_include(<cublasLt.h>)

#include <algorithm>

#include "../harness/timing.h"
#include "cublas_library.h"

namespace peers {
namespace {

using gemm::Problem;

constexpr size_t kWorkspaceBytes = size_t{32} << 20;  // what NVIDIA recommends from sm_90 on
constexpr int kMaxCandidates = 32;
constexpr harness::Method kTrial{5, 200e3};

cublasLtHandle_t handle() {
  static const cublasLtHandle_t only = [] {
    cublasLtHandle_t created;
    CUBLAS_CALL(cublasLtCreate, &created);
    return created;
  }();
  return only;
}

/** The library counts in columns, so to it the product is outᵀ = weights · xᵀ, with the weights transposed. */
class Cublas : public gemm::Variant {
 public:
  explicit Cublas(const gemm::Shape& shape) : workspace_(kWorkspaceBytes) {
    const cudaDataType type = shape.fp8 ? CUDA_R_8F_E4M3 : CUDA_R_16BF;
    CUBLAS_CALL(cublasLtMatrixLayoutInit_internal, &weights_, sizeof weights_, type, shape.k, shape.n, shape.k);
    CUBLAS_CALL(cublasLtMatrixLayoutInit_internal, &x_, sizeof x_, type, shape.k, shape.m, shape.k);
    CUBLAS_CALL(cublasLtMatrixLayoutInit_internal, &out_, sizeof out_, CUDA_R_16BF, shape.n, shape.m, shape.n);
    CUBLAS_CALL(cublasLtMatmulDescInit_internal, &product_, sizeof product_, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    describe(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  }

  std::string name() const override { return "cublas_lt"; }

  /** The candidates are timed as the contest will time the winner: in graphs, over the rotating copies. */
  void tune() override {
    if (copies[0].fp8) {
      describe(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, copies[0].x_scale);
      describe(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, copies[0].weight_scale);
    }
    const std::vector<cublasLtMatmulHeuristicResult_t> found = candidates();
    algorithm_ = found[0].algo;
    if (copies.size() == 1) return;  // a check times nothing

    std::vector<harness::Contestant> trials;
    for (const auto& candidate : found) {
      trials.push_back({{}, "", [this, &candidate](int copy) { launch(candidate.algo, copies[copy]); }});
    }
    algorithm_ = found[harness::fastest_first(trials, copies.size(), kTrial).front()].algo;
  }

  void multiply(harness::Call&, const Problem& p) override { launch(algorithm_, p); }

 private:
  template <typename T>
  void describe(cublasLtMatmulDescAttributes_t attribute, const T& value) {
    CUBLAS_CALL(cublasLtMatmulDescSetAttribute, &product_, attribute, &value, sizeof value);
  }

  std::vector<cublasLtMatmulHeuristicResult_t> candidates() {
    cublasLtMatmulPreferenceOpaque_t preference;
    CUBLAS_CALL(cublasLtMatmulPreferenceInit_internal, &preference, sizeof preference);
    CUBLAS_CALL(cublasLtMatmulPreferenceSetAttribute, &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                &kWorkspaceBytes, sizeof kWorkspaceBytes);
    std::vector<cublasLtMatmulHeuristicResult_t> found(kMaxCandidates);
    int count = 0;
    CUBLAS_CALL(cublasLtMatmulAlgoGetHeuristic, handle(), &product_, &weights_, &x_, &out_, &out_, &preference,
                kMaxCandidates, found.data(), &count);
    found.resize(count);
    found.erase(std::remove_if(found.begin(), found.end(), [this](const auto& one) { return !starts(one); }),
                found.end());
    if (found.empty()) throw harness::Unsupported("cuBLASLt has no algorithm for this shape");
    return found;
  }

  /** The launch also loads the candidate's kernel, which must not happen under graph capture. */
  bool starts(const cublasLtMatmulHeuristicResult_t& candidate) {
    if (candidate.state != CUBLAS_STATUS_SUCCESS) return false;
    try {
      launch(candidate.algo, copies[0]);
      return true;
    } catch (const harness::Unsupported&) {
      return false;
    }
  }

  void launch(const cublasLtMatmulAlgo_t& algorithm, const Problem& p) {
    const float alpha = 1, beta = 0;
    CUBLAS_CALL(cublasLtMatmul, handle(), &product_, &alpha, p.weights, &weights_, p.x, &x_, &beta, p.out, &out_, p.out,
                &out_, &algorithm, workspace_.data(), workspace_.bytes(), harness::stream());
  }

  gemm::Buffer<uint8_t> workspace_;
  cublasLtMatmulDescOpaque_t product_;
  cublasLtMatrixLayoutOpaque_t weights_, x_, out_;
  cublasLtMatmulAlgo_t algorithm_;
};

std::unique_ptr<gemm::Variant> make_cublas(const gemm::Shape& shape, const gemm::Params&) {
  return std::make_unique<Cublas>(shape);
}

}  // namespace
}  // namespace peers

#else

namespace peers {
namespace {

std::unique_ptr<gemm::Variant> make_cublas(const gemm::Shape&, const gemm::Params&) {
  throw harness::Unsupported("the compiler found no cublasLt.h. Install the CUDA toolkit's cuBLAS package.");
}

}  // namespace
}  // namespace peers

#endif

namespace peers {
const gemm::Registration kCublas("cublas", {gemm::Params{}}, make_cublas);
}
