// The host's side of the split-K kernel: its settings, its workspace and its two launches.
#pragma once

#include "split_k.cuh"

namespace gemm::split_k {

/** Defines one kernel, and its entry under the name `kernel##_entry`. */
#define SPLIT_K_KERNEL(kernel, variant, fp8, block_n, fault)                                                         \
  extern "C" __global__ void __launch_bounds__(Tile<block_n>::kThreads, 1) kernel(Args args) {                       \
    multiply_tile<fp8, block_n, fault>(args);                                                                        \
  }                                                                                                                  \
  const harness::Kernel kernel##_entry(#kernel, variant, kernel, Tile<block_n>::kThreads, Tile<block_n>::kSmemBytes, \
                                       harness::Role::kMain, archs_for(fp8))

// Defined in split_k.cu.
extern const harness::Kernel kReduce;
const harness::Kernel& kernel_for(bool fp8, int block_n);

class SplitK : public Variant {
 public:
  SplitK(const harness::Kernel& main, int block_n, const Shape& shape, const Params& settings, bool planted = false)
      : main_(main), planted_(planted), splits_(harness::integer(settings, "splits", 1, 1024)) {
    require_aligned_rows(shape);
    if (splits_ > ceil_div(shape.k, kBlockK)) {
      throw harness::Unsupported("k = " + std::to_string(shape.k) + " has fewer blocks of 128 than " +
                                 std::to_string(splits_) + " splits");
    }
    main_.load();
    grid_ = dim3(ceil_div(shape.n, block_n), ceil_div(shape.m, kBlockM), splits_);
    if (splits_ > 1) workspace_ = Buffer<float>(splits_ * shape.outputs());
  }

  std::string name() const override { return main_.name; }
  bool planted() const override { return planted_; }
  Params facts() const override { return {{"ctas", grid_.x * grid_.y * grid_.z}}; }

  // [excerpt: two-launches]
  void multiply(harness::Call& call, const Problem& p) override {
    call.launch(main_, grid_, Args{p, splits_, workspace_.data(), call.spans(main_, grid_)});
    if (splits_ == 1) return;
    const dim3 grid(ceil_div(p.m * p.n, kReduceThreads));
    call.launch(kReduce, grid, Args{p, splits_, workspace_.data(), call.spans(kReduce, grid)});
  }
  // [end]

 private:
  const harness::Kernel& main_;
  bool planted_;
  int splits_;
  dim3 grid_;
  Buffer<float> workspace_;
};

}  // namespace gemm::split_k
