// The bf16 split-K kernel with one deliberate mistake at a time, as small as a mistake can be. The gate must catch it.

#include "split_k_variant.cuh"

namespace gemm::split_k {

Registration::Factory planted(const harness::Kernel& kernel) {
  return [&kernel](const Shape& shape, const Params& settings) {
    if (shape.fp8) throw harness::Unsupported("faults are planted in the bf16 kernel only");
    return std::make_unique<SplitK>(kernel, 128, shape, settings, true);
  };
}

#define PLANT(kernel, variant, fault)                 \
  SPLIT_K_KERNEL(kernel, variant, false, 128, fault); \
  const Registration kernel##_variant(variant, {{{"splits", 2}}}, planted(kernel##_entry))

PLANT(fault_last_k_dropped, "last-k-dropped", Fault::kLastKDropped);
PLANT(fault_border_k_dropped, "border-k-dropped", Fault::kBorderKDropped);
PLANT(fault_last_column_zeroed, "last-column-zeroed", Fault::kLastColumnZeroed);

/** Right on every launch, but it sums in two orders by turns, as a reduction by atomic adds might. */
class ChangingOrder : public SplitK {
 public:
  explicit ChangingOrder(const Shape& shape)
      : SplitK(kernel_for(shape.fp8, 128), 128, shape, {{"splits", 1}}, true),
        split_(kernel_for(shape.fp8, 128), 128, shape, {{"splits", 2}}) {}

  void multiply(harness::Call& call, const Problem& p) override {
    ++launches_ % 2 ? SplitK::multiply(call, p) : split_.multiply(call, p);
  }

 private:
  SplitK split_;
  int launches_ = 0;
};
const Registration kChangingOrder("changing-order", {}, [](const Shape& shape, const Params&) {
  return std::make_unique<ChangingOrder>(shape);
});

}  // namespace gemm::split_k
