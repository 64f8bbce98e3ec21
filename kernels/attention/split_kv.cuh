// Split-KV attention on CUDA cores: one CTA for each head, draft token and split, then a log-sum-exp combine.
//
// The load width is the template parameter kWidth, in bf16 values: 1 or 8. At either width a warp's load covers one
// contiguous run of memory for each token that it touches, and the arithmetic is the same.
#pragma once

#include "../harness/warp.cuh"
#include "attention.h"
#include "float4.cuh"

namespace attention::split_kv {

using harness::kAllLanes;
using harness::kWarpSize;

/** Deliberate mistakes, to prove that the gate can fail. */
enum class Fault { kNone, kMaskIgnored, kLastTokenDropped, kBorderTokenDropped, kPageTableIgnored, kNoRescaling };

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarpSize;
// One register budget for both widths: the tightest at which neither spills.
#if __CUDA_ARCH__ == 900
constexpr int kMinCtasPerSm = 4;
#else
constexpr int kMinCtasPerSm = 3;
#endif
constexpr int kGroup = 4;  // tokens that a warp loads before it uses the first
constexpr int kTile = kWarps * kGroup;
constexpr int kMaxSplits = 1024;
constexpr int kLatentPerLane = kValueDim / kWarpSize;
static_assert(kThreads * 4 == kValueDim, "each thread merges four values");

struct Args {
  Problem p;
  int nsplit;
  float* partial;  // [batch × rows][nsplit][kValueDim], each normalized by its own sum
  float* lse;      // [batch × rows][nsplit], base 2; -inf for a split that is wholly masked
};

/** Whole tiles, so the last splits of a short request are empty. Those are neither written nor read. */
__host__ __device__ inline int split_length(int length, int nsplit) {
  return round_up(ceil_div(length, nsplit), kTile);
}

// [excerpt: load-width]
template <int kWidth>
struct Load;

template <>
struct Load<1> {  // scalar: 16 bits a lane, 64 bytes a warp
  unsigned short bits;
  __device__ void from(const bf16* at) { bits = __ldg(reinterpret_cast<const unsigned short*>(at)); }
  __device__ float operator[](int) const { return __uint_as_float(unsigned{bits} << 16); }
};

template <>
struct Load<8> {  // vector: 128 bits a lane, 512 bytes a warp
  uint4 bits;
  __device__ void from(const bf16* at) { bits = __ldg(reinterpret_cast<const uint4*>(at)); }
  __device__ float operator[](int i) const {
    const unsigned pair = i < 2 ? bits.x : i < 4 ? bits.y : i < 6 ? bits.z : bits.w;
    return __uint_as_float(i % 2 ? pair & 0xffff0000 : pair << 16);
  }
};
// [end]

/** Sums four values over the warp in ten shuffles, not twenty: the first two steps each halve what a lane carries. */
__device__ __forceinline__ void sum_over_warp(float (&values)[kGroup], int lane) {
  const bool upper = lane & 16, odd = lane & 8;
  const float a = (upper ? values[2] : values[0]) + __shfl_xor_sync(kAllLanes, upper ? values[0] : values[2], 16);
  const float b = (upper ? values[3] : values[1]) + __shfl_xor_sync(kAllLanes, upper ? values[1] : values[3], 16);
  float sum = (odd ? b : a) + __shfl_xor_sync(kAllLanes, odd ? a : b, 8);
#pragma unroll
  for (int step = 4; step > 0; step /= 2) sum += __shfl_xor_sync(kAllLanes, sum, step);
#pragma unroll
  for (int t = 0; t < kGroup; ++t) values[t] = __shfl_sync(kAllLanes, sum, t * 8);
}

/** One warp's running softmax over its share of a split. */
template <int kWidth>
struct WarpState {
  // Neighbouring lanes take neighbouring loads, so both widths are coalesced. Pointers carry the lane's offset, which
  // leaves a constant for each load: otherwise the scalar kernel would pay for an address as well as for a load.
  static constexpr int kSpan = kWarpSize * kWidth;  // values that one load of the warp covers
  static constexpr int kLatentLoads = kValueDim / kSpan, kRopeLoads = kGroup * kRopeDim / kSpan;
  static constexpr int kQueryRopeLoads = ceil_div(kRopeDim, kSpan);

  float query[kLatentPerLane], query_rope[kQueryRopeLoads * kWidth];  // scaled, so that scores are in base 2
  float acc[kLatentPerLane] = {};
  float top = -INFINITY, total = 0;

  /** Whose rotary values a lane gets. One token's are too few for a wide load, so a group's are read as one run. */
  static __device__ int rope_token(int load, int lane) {
    return load * kSpan / kRopeDim + (kSpan > kRopeDim ? lane * kWidth / kRopeDim : 0);
  }

  static __device__ int rope_offset(int load, int lane) {
    return kValueDim + load * kSpan - rope_token(load, lane) * kRopeDim;
  }

  __device__ __forceinline__ WarpState(const bf16* row, float scale, int lane) {
    const auto read = [&](float* into, int offset) {
      Load<kWidth> load;
      load.from(row + offset);
#pragma unroll
      for (int j = 0; j < kWidth; ++j) into[j] = load[j] * scale;
    };
#pragma unroll
    for (int i = 0; i < kLatentLoads; ++i) read(query + i * kWidth, i * kSpan);
#pragma unroll
    for (int i = 0; i < kQueryRopeLoads; ++i) read(query_rope + i * kWidth, rope_offset(i, lane));
  }

  /** Takes in kGroup tokens. `hidden` has a bit for each that must get no weight. */
  template <typename KeyOf>
  __device__ __forceinline__ void absorb(KeyOf key_of, unsigned hidden, int lane) {
    // [excerpt: load-loop]
    // Every load of a group is issued before the first use, and serves as both K and V.
    Load<kWidth> latent[kGroup][kLatentLoads], rope[kRopeLoads];
    const bf16* keys[kGroup];  // each already points at this lane's first value
#pragma unroll
    for (int t = 0; t < kGroup; ++t) {
      keys[t] = key_of(t);
#pragma unroll
      for (int i = 0; i < kLatentLoads; ++i) latent[t][i].from(keys[t] + i * kSpan);
    }
    // [end]
#pragma unroll
    for (int i = 0; i < kRopeLoads; ++i) {
      const int t = rope_token(i, lane);
      rope[i].from((kSpan > kRopeDim ? key_of(t) : keys[t]) + rope_offset(i, lane));
    }

    float score[kGroup] = {};
#pragma unroll
    for (int d = 0; d < kLatentPerLane; ++d) {
#pragma unroll
      for (int t = 0; t < kGroup; ++t) score[t] += query[d] * latent[t][d / kWidth][d % kWidth];
    }
#pragma unroll
    for (int i = 0; i < kRopeLoads; ++i) {
      float dot = 0;
#pragma unroll
      for (int j = 0; j < kWidth; ++j) dot += query_rope[i % kQueryRopeLoads * kWidth + j] * rope[i][j];
#pragma unroll
      for (int t = 0; t < kGroup; ++t) score[t] = rope_token(i, lane) == t ? score[t] + dot : score[t];
    }
    sum_over_warp(score, lane);

    float new_top = top;
#pragma unroll
    for (int t = 0; t < kGroup; ++t) {
      if (hidden >> t & 1) score[t] = -INFINITY;
      new_top = fmaxf(new_top, score[t]);
    }
    if (new_top > top) {  // rare once the first tokens are in, and the same for the whole warp
      const float shrink = exp2f(top - new_top);
      total *= shrink;
#pragma unroll
      for (float& value : acc) value *= shrink;
      top = new_top;
    }
    const float base = top == -INFINITY ? 0 : top;  // -inf minus -inf would be NaN
#pragma unroll
    for (int t = 0; t < kGroup; ++t) {
      const float weight = exp2f(score[t] - base);
      total += weight;
#pragma unroll
      for (int d = 0; d < kLatentPerLane; ++d) acc[d] += weight * latent[t][d / kWidth][d % kWidth];
    }
  }
};

/** Merges the CTA's warps, and writes the split's partial output; with one split, the output itself. */
template <int kWidth>
__device__ __forceinline__ void write_split(const Args& args, const WarpState<kWidth>& state, size_t row, int split,
                                            int lane) {
  __shared__ alignas(16) float accs[kWarps][kValueDim];
  __shared__ float tops[kWarps], totals[kWarps];
  const int warp = threadIdx.x / kWarpSize;
#pragma unroll
  for (int d = 0; d < kLatentPerLane; ++d)
    accs[warp][(d / kWidth * kWarpSize + lane) * kWidth + d % kWidth] = state.acc[d];
  if (lane == 0) {
    tops[warp] = state.top;
    totals[warp] = state.total;
  }
  __syncthreads();

  float top = -INFINITY, total = 0;
  float4 sum = {};
  for (const float other : tops) top = fmaxf(top, other);
  for (int w = 0; w < kWarps; ++w) {
    const float weight = tops[w] == -INFINITY ? 0 : exp2f(tops[w] - top);
    total += weight * totals[w];
    add_scaled(sum, weight, reinterpret_cast<const float4*>(accs[w])[threadIdx.x]);
  }
  float4 mean = {};
  add_scaled(mean, total > 0 ? 1 / total : 0, sum);
  if (args.nsplit == 1) return store_bf16(args.p.out + row * kValueDim + threadIdx.x * 4, mean);
  reinterpret_cast<float4*>(args.partial + (row * args.nsplit + split) * kValueDim)[threadIdx.x] = mean;
  if (threadIdx.x == 0) args.lse[row * args.nsplit + split] = top + log2f(total);
}

/** Grid: (rows, nsplit, batch). Rows come first, so the CTAs that read the same tokens run together and share L2. */
template <int kWidth, Fault kFault = Fault::kNone>
__device__ __forceinline__ void attend(const Args& args) {
  const Problem& p = args.p;
  const int split = blockIdx.y, request = blockIdx.z, draft = blockIdx.x / p.heads;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarpSize, 0);  // tells the compiler that no loop diverges
  const size_t row = size_t(request) * p.rows() + blockIdx.x;
  const int length = __ldg(p.lengths + request), prefix = length - p.q;
  const int begin = split * split_length(length, args.nsplit);
  int end = min(length, begin + split_length(length, args.nsplit));
  if (kFault == (end == length ? Fault::kLastTokenDropped : Fault::kBorderTokenDropped)) --end;
  if (begin >= length) return;

  // Each lane looks up one token of the warp's next eight groups, a round ahead of its use. A token past the end reads
  // the last one again: memory there may hold NaN, and a weight of zero would not clear it.
  constexpr int kGroupsAhead = kWarpSize / kGroup, kStride = kGroupsAhead * kTile;
  const auto lane_token = [&](int first) { return first + lane / kGroup * kTile + lane % kGroup; };
  const auto look_up = [&](int first) {
    const int token = min(lane_token(first), end - 1);
    return kFault == Fault::kPageTableIgnored ? token : p.slot(request, token);
  };
  const bf16* pages = p.pages + lane * kWidth;
  int next_slot = look_up(begin + warp * kGroup);
  WarpState<kWidth> state(p.query + row * kKeyDim + lane * kWidth, p.scale * kLog2E, lane);

  for (int first = begin + warp * kGroup; first < end; first += kStride) {
    const unsigned slot = next_slot;
    const int token = lane_token(first);
    next_slot = look_up(first + kStride);
    const bool visible =
        token < end && (token < prefix || kFault == Fault::kMaskIgnored || p.sees(request, draft, token - prefix));
    const unsigned hidden = __ballot_sync(kAllLanes, !visible);
#pragma unroll 1
    for (int group = 0; group < kGroupsAhead && first + group * kTile < end; ++group) {
      const auto key_of = [&](int t) {
        return pages + size_t{__shfl_sync(kAllLanes, slot, group * kGroup + t)} * kKeyDim;
      };
      state.absorb(key_of, hidden >> group * kGroup, lane);
    }
  }
  write_split(args, state, row, split, lane);
}

constexpr int kCombineWarps = 8;
constexpr int kCombineThreads = kCombineWarps * kWarpSize;
constexpr int kCombineSlices = kValueDim / (4 * kWarpSize);

/** Grid: (batch × rows, kCombineSlices). The warps share the splits, to keep many loads in flight for few rows. */
template <Fault kFault = Fault::kNone>
__device__ __forceinline__ void combine(const Args& args) {
  const int warp = threadIdx.x / kWarpSize, lane = threadIdx.x % kWarpSize;
  const size_t row = blockIdx.x;
  const int column = (blockIdx.y * kWarpSize + lane) * 4;
  const int length = __ldg(args.p.lengths + row / args.p.rows());
  const int splits = ceil_div(length, split_length(length, args.nsplit));  // the rest are empty
  const float* lse = args.lse + row * args.nsplit;

  float top = -INFINITY, total = 0;
  for (int split = lane; split < splits; split += kWarpSize) top = fmaxf(top, lse[split]);
  top = harness::warp_max(top);
  const auto weight = [&](int split) { return kFault == Fault::kNoRescaling ? 1.0f : exp2f(lse[split] - top); };
  for (int split = lane; split < splits; split += kWarpSize) total += weight(split);
  total = harness::warp_sum(total);

  __shared__ float4 sums[kCombineWarps][kWarpSize];
  float4 sum = {};
#pragma unroll 8
  for (int split = warp; split < splits; split += kCombineWarps) {
    add_scaled(sum, weight(split),
               *reinterpret_cast<const float4*>(args.partial + (row * args.nsplit + split) * kValueDim + column));
  }
  sums[warp][lane] = sum;
  __syncthreads();
  if (warp != 0) return;
  float4 mean = {};
  for (int w = 0; w < kCombineWarps; ++w) add_scaled(mean, 1 / total, sums[w][lane]);
  store_bf16(args.p.out + row * kValueDim + column, mean);
}

}  // namespace attention::split_kv
