// The variant `fused`: its kernels, and the choice among them. The variant `direct` is the same without wgmma, as it
// runs on other GPUs than sm_90. The tiles were tuned on sm_90.

#include "fused_direct.cuh"
#include "fused_staged.cuh"

namespace gemm::fused {
namespace {

/** One tile's kernels for both operand types, and what the host must know of it. */
struct Tiling {
  const harness::Kernel &bf16_kernel, &fp8_kernel;
  int rows, columns;
  int warps_per_sm;     // that splits may fill
  int chunk_bytes;      // a split is a whole number of these
  int min_split_bytes;  // below this, a split costs more than it saves

  const harness::Kernel& kernel(const Shape& shape) const { return shape.fp8 ? fp8_kernel : bf16_kernel; }
  int tiles(const Shape& shape) const { return ceil_div(shape.m, rows) * ceil_div(shape.n, columns); }
};

}  // namespace

#define FUSED_KERNEL(kernel, fp8, Tile)                                                                            \
  extern "C" __global__ void __launch_bounds__(Tile<fp8>::kThreads, 1) kernel(Args args) { Tile<fp8>::run(args); } \
  const harness::Kernel kernel##_entry(#kernel, "fused", kernel, Tile<fp8>::kThreads, sizeof(Tile<fp8>::Shared),   \
                                       harness::Role::kMain, Tile<fp8>::kArchs)

#define FUSED_TILING(Tile, name, min_split_bytes)                                                   \
  FUSED_KERNEL(fused_bf16_##name, false, Tile);                                                     \
  FUSED_KERNEL(fused_fp8_##name, true, Tile);                                                       \
  static_assert(Tile<false>::kChunkBytes / sizeof(bf16) % kBorderStep == 0);                        \
  const Tiling k##Tile {                                                                            \
    fused_bf16_##name##_entry, fused_fp8_##name##_entry, Tile<false>::kRows, Tile<false>::kColumns, \
        Tile<false>::kWarpsPerSm, Tile<false>::kChunkBytes, min_split_bytes                         \
  }

// Fold, instruction tiles of weights and of x, warps, steps.
template <bool kFp8>
using ShortRows = Direct<kFp8, 2, 1, 1, 4, 2>;
template <bool kFp8>
using ManyColumns = Direct<kFp8, 2, 2, 1, 8, 2>;
template <bool kFp8>
using FewColumns = Direct<kFp8, 2, 1, 1, 16, 4>;
template <bool kFp8>
using EightRows = Direct<kFp8, 1, 1, 1, kFp8 ? 4 : 8, 4>;
template <bool kFp8>
using MoreRows = Direct<kFp8, 1, 2, 4, 4, 4>;

// Rows, stages. Two CTAs of each fit an SM, so that a grid of a little over one wave has no tail.
template <bool kFp8>
using Staged16 = Staged<kFp8, 16, 4>;
template <bool kFp8>
using Staged32 = Staged<kFp8, 32, 4>;
template <bool kFp8>
using Staged64 = Staged<kFp8, 64, 3>;

FUSED_TILING(ShortRows, short_rows, 1024);
FUSED_TILING(ManyColumns, many_columns, 2048);
FUSED_TILING(FewColumns, few_columns, 4096);
FUSED_TILING(EightRows, eight_rows, 1024);
FUSED_TILING(MoreRows, more_rows, 1024);
FUSED_TILING(Staged16, staged_16, 1024);
FUSED_TILING(Staged32, staged_32, 1024);
FUSED_TILING(Staged64, staged_64, 1024);

namespace {

const Tiling& direct_tiling(const Shape& shape, int sms) {
  if (shape.m > kEightRows.rows) return kMoreRows;
  if (shape.m > kManyColumns.rows) return kEightRows;
  if (shape.row_bytes() <= kShortRows.min_split_bytes) return kShortRows;
  const bool few = kManyColumns.tiles(shape) < sms && shape.row_bytes() >= kFewColumns.min_split_bytes;
  return few ? kFewColumns : kManyColumns;
}

/** Where it fits, the direct kernel is a few percent ahead, since it has no barrier on the way. */
bool suits_direct(const Tiling& tiling, const Shape& shape, int sms) {
  // sm_90 converts fp8 for mma.sync, and above four rows that is what it waits for.
  if (shape.m > (shape.fp8 ? kManyColumns.rows : kEightRows.rows)) return false;
  // A second wave of CTAs that each take several turns leaves a long tail.
  const harness::Kernel& kernel = tiling.kernel(shape);
  const bool one_turn = shape.row_bytes() <= kernel.threads / kWarpSize * tiling.chunk_bytes;
  return one_turn || tiling.tiles(shape) <= sms * kernel.ctas_per_sm();
}

const Tiling& fastest_tiling(const Shape& shape, int sms) {
  const Tiling& direct = direct_tiling(shape, sms);
  if (!kStaged16.kernel(shape).runs_here() || suits_direct(direct, shape, sms)) return direct;
  // Where tiles are scarce, lower ones read the weights again from L2, which costs less than a taller tree of splits.
  if (shape.m > kStaged32.rows && 2 * kStaged64.tiles(shape) > sms) return kStaged64;
  return shape.m > kStaged16.rows && 4 * kStaged32.tiles(shape) > sms ? kStaged32 : kStaged16;
}

/** The largest power of two at which the grid is one wave, and no CTA has too little work. */
int splits_for(const Tiling& tiling, const Shape& shape, int sms) {
  const harness::Kernel& kernel = tiling.kernel(shape);
  const int wave = sms * std::min(kernel.ctas_per_sm(), tiling.warps_per_sm * kWarpSize / kernel.threads);
  const int most = std::min(wave / tiling.tiles(shape), shape.row_bytes() / tiling.min_split_bytes);
  return most > 1 ? 1 << std::ilogb(most) : 1;
}

class Fused : public Variant {
 public:
  /** The setting `splits` overrides its own choice, so that the gate can try uneven trees. */
  Fused(const Tiling& tiling, const Shape& shape, const Params& settings)
      : kernel_(tiling.kernel(shape)), node_size_(size_t(shape.m) * round_up(shape.n, kQuad)) {
    require_aligned_rows(shape);
    kernel_.load();
    const int chosen = splits_for(tiling, shape, harness::device().multiProcessorCount);
    const int splits = harness::integer(settings, "splits", 1, 1024, chosen);
    split_bytes_ = round_up(ceil_div(shape.row_bytes(), splits), tiling.chunk_bytes);
    grid_ = dim3(ceil_div(shape.n, tiling.columns), ceil_div(shape.m, tiling.rows),
                 ceil_div(shape.row_bytes(), split_bytes_));
    static_assert(kEmpty == 0xffffffff, "a new buffer must read as empty");
    if (grid_.z > 1) slots_ = Buffer<float>((grid_.z - 1) * node_size_);
  }

  std::string name() const override { return kernel_.name; }
  Params facts() const override { return {{"ctas", grid_.x * grid_.y * grid_.z}, {"splits", grid_.z}}; }

  void multiply(harness::Call& call, const Problem& p) override {
    call.launch(kernel_, grid_, Args{p, split_bytes_, slots_.data(), node_size_, call.spans(kernel_, grid_)});
  }

 private:
  const harness::Kernel& kernel_;
  size_t node_size_;
  int split_bytes_;
  dim3 grid_;
  Buffer<float> slots_;
};

/** The setting `tile_rows` asks for a staged kernel, so that the gate can reach each at any shape. */
std::unique_ptr<Variant> make_fused(const Shape& shape, const Params& settings) {
  const int rows = harness::integer(settings, "tile_rows", 1, 1024, 0);
  if (rows == 0)
    return std::make_unique<Fused>(fastest_tiling(shape, harness::device().multiProcessorCount), shape, settings);
  for (const Tiling* tiling : {&kStaged16, &kStaged32, &kStaged64}) {
    if (tiling->rows == rows) return std::make_unique<Fused>(*tiling, shape, settings);
  }
  throw harness::Unsupported("tile_rows = " + std::to_string(rows) + " is not built: choose 16, 32 or 64");
}

std::unique_ptr<Variant> make_direct(const Shape& shape, const Params& settings) {
  return std::make_unique<Fused>(direct_tiling(shape, harness::device().multiProcessorCount), shape, settings);
}

const std::vector<Params> kSettingsToCheck{{}, {{"splits", 3}, {"launches", 8}}};
const Registration kFused("fused", kSettingsToCheck, make_fused);
const Registration kDirect("direct", kSettingsToCheck, make_direct);

}  // namespace
}  // namespace gemm::fused
