// Our kernel for more rows, on sm_90. From about 8 on, x rivals the weights in size, and a warp that fetches it
// into registers holds too few weights in flight. So both pass through shared memory, where four warps share x.
#pragma once

#include "fused.cuh"
#include "wgmma.cuh"

namespace gemm::fused {

/**
 * Two warpgroups take turns at 128 bytes of K. Each fills and empties a ring of its own, so that one copies while the
 * other multiplies.
 */
template <bool kFp8, int kTileRows, int kStages>
struct Staged {
  static constexpr int kTeams = 2, kThreads = kTeams * ptx::kWarpgroup;
  static constexpr int kColumns = wgmma::kWideRows, kRows = kTileRows;
  static constexpr int kStagePieces = 8, kStageBytes = kStagePieces * kPieceBytes;
  static constexpr int kChunkBytes = kTeams * kStageBytes;
  static constexpr int kWarpsPerSm = 8;  // one CTA has enough bytes in flight, so a further split gains nothing
  static constexpr harness::Kernel::Archs kArchs{90, 90};

  /** Piece p of row r lies at [r][p ^ r % 8], which is wgmma's swizzle. */
  struct Stage {
    uint4 weights[kColumns][kStagePieces];
    uint4 x[kRows][kStagePieces];
  };
  union Ring {
    Stage stages[kStages];
    float sums[kRows][kColumns + 4];  // at the end; the padding puts a warp's 32 stores on 32 banks
  };
  using Shared = Ring[kTeams];

  /** Grid: column tiles, row tiles, splits. */
  __device__ static void run([[maybe_unused]] const Args& args) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
    harness::stamp_start(args.spans);
    extern __shared__ __align__(1024) unsigned char ring_memory[];
    Shared& rings = reinterpret_cast<Shared&>(ring_memory);
    const OutputScale<kFp8> scaled(args.p);
    const int team = ptx::warpgroup_index();
    float sums[kRows / kNarrowRows][4] = {};
    accumulate(args, rings[team], team, sums);

    const int first_column = threadIdx.x % ptx::kWarpgroup / kWarpSize * kWideRows;
#pragma unroll
    for (int i = 0; i < kRows / 2; ++i) {
      rings[team].sums[i / 4 * kNarrowRows + Sums::x_row(i % 4)][first_column + Sums::weight_row(i % 4)] =
          sums[i / 4][i % 4];
    }
    __syncthreads();
    finish(args, rings, scaled);
#endif
  }

  // [excerpt: staged-loop]
  __device__ static void accumulate(const Args& args, Ring& ring, int team, float (&sums)[kRows / kNarrowRows][4]) {
    const int begin = blockIdx.z * args.split_bytes, end = min(begin + args.split_bytes, row_bytes(args.p));
    const unsigned turns = ceil_div<unsigned>(end - begin, kChunkBytes);
    const auto start_turn = [&](unsigned turn) {
      if (turn < turns)
        fetch(args.p, ring.stages[turn % kStages], begin + turn * kChunkBytes + team * kStageBytes, end);
      ptx::commit_copies();
    };
#pragma unroll
    for (int turn = 0; turn < kStages; ++turn) start_turn(turn);

    float part[kRows / kNarrowRows][4] = {};  // wgmma sums fp8 with fewer bits than fp32 has, so it sums little
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; ++turn) {
      ptx::wait_for_copies<kStages - 1>();
      ptx::publish_to_wgmma();
      ptx::sync_some<ptx::kWarpgroup>(1 + team);
      wgmma::multiply<kFp8>(part, ring.stages[turn % kStages].weights, ring.stages[turn % kStages].x);
      ptx::sync_some<ptx::kWarpgroup>(1 + team);
      start_turn(turn + kStages);
#pragma unroll
      for (int i = 0; i < kRows / 2; ++i) sums[i / 4][i % 4] += part[i / 4][i % 4];
    }
  }
  // [end]

  __device__ static int row_bytes(const Problem& p) { return p.k * (kFp8 ? 1 : 2); }

  /**
   * Whatever lies past an edge becomes zeros. Reading the last row of x again instead would send every SM to the same
   * few lines of L2, which takes nearly a third longer at 48 rows.
   */
  __device__ static void fetch(const Problem& p, Stage& stage, int first_byte, int end) {
    constexpr int kRowsAtOnce = ptx::kWarpgroup / kStagePieces;
    const int piece = threadIdx.x % kStagePieces, row = threadIdx.x % ptx::kWarpgroup / kStagePieces;
    const int wanted = first_byte + piece * kPieceBytes, byte = min(wanted, end - kPieceBytes);
    const auto copy = [&](uint4(&to)[kStagePieces], const uint8_t* tensor, int from_row, int rows) {
      const uint8_t* from = tensor + unsigned(min(from_row, rows - 1) * row_bytes(p) + byte);
      ptx::copy_async(ptx::shared_address(&to[piece ^ row % 8]), from, wanted < end && from_row < rows);
    };
#pragma unroll
    for (int r = 0; r < kColumns; r += kRowsAtOnce)
      copy(stage.weights[row + r], p.weights, blockIdx.x * kColumns + row + r, p.n);
#pragma unroll
    for (int r = 0; r < kRows; r += kRowsAtOnce) copy(stage.x[row + r], p.x, blockIdx.y * kRows + row + r, p.m);
  }

  /** A thread takes four neighbouring columns at a time, through the meeting and out. */
  __device__ static void finish(const Args& args, const Shared& rings, const OutputScale<kFp8>& scaled) {
    constexpr int kRowQuads = kColumns / kQuad, kRowsAtOnce = kThreads / kRowQuads, kPasses = kRows / kRowsAtOnce;
    const Problem& p = args.p;
    const int tile_row = threadIdx.x / kRowQuads, tile_column = threadIdx.x % kRowQuads * kQuad;
    const int first_row = blockIdx.y * kRows + tile_row, column = blockIdx.x * kColumns + tile_column;
    Partial<float4> partials[kPasses];
#pragma unroll
    for (int pass = 0; pass < kPasses; ++pass) {
      const int down = pass * kRowsAtOnce, row = first_row + down;
      const auto quad = [&](int team) {
        return reinterpret_cast<const float4&>(rings[team].sums[tile_row + down][tile_column]);
      };
      partials[pass] = {quad(0) + quad(1), row * round_up(p.n, kQuad) + column, row < p.m && column < p.n};
    }
    meet(partials, args);
#pragma unroll
    for (int pass = 0; pass < kPasses; ++pass) {
      if (!partials[pass].mine) continue;
      const float4 sum = partials[pass].sum;
      alignas(uint2) const bf16 values[] = {scaled(sum.x), scaled(sum.y), scaled(sum.z), scaled(sum.w)};
      bf16* to = p.out + (first_row + pass * kRowsAtOnce) * p.n + column;
      if (p.n % kQuad == 0) {
        *reinterpret_cast<uint2*>(to) = reinterpret_cast<const uint2&>(values);
        continue;
      }
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        if (column + i < p.n) to[i] = values[i];
      }
    }
    harness::stamp_end(args.spans);
  }
};

}  // namespace gemm::fused
