// The sm_90 kernel: 64 rows a CTA on wgmma, with three warpgroups in two roles.
//
// The scorer computes Q Kᵀ and the softmax. The two summers each hold half of the output's columns, compute P V, and
// refill a stage as soon as they are done with it. So one tile's softmax overlaps the last tile's P V, and the copies
// run ahead across the borders of pieces.
#pragma once

#include "tile.cuh"
#include "wgmma.cuh"

namespace attention::tensor_core::hopper {

constexpr int kRows = 64, kTileTokens = 64, kStages = 2;
constexpr int kSummerThreads = 2 * kWarpgroup, kThreads = kSummerThreads + kWarpgroup;

struct Shared {
  Tile<kRows> queries;
  Tile<kTileTokens> stages[kStages];
  float shrink[kStages][kRows];     // goes with a stage's weights,
  float normalize[kStages][kRows];  // and so does this, on a piece's last tile
  PhaseBarrier filled[kStages];     // the summers are done with a stage, and its next tile has landed
  PhaseBarrier weighed[kStages];    // the scorer has left a stage's weights and factors

  /** Only the scores need a tile's rotary values, so its weights take their place. */
  __device__ Block<kRows>& weights(int stage) { return stages[stage].blocks[kValueBlocks]; }
};

__device__ __forceinline__ void sync_scorers() { sync_some<kWarpgroup>(1); }
__device__ __forceinline__ void sync_summers() { sync_some<kSummerThreads>(2); }

/** A thread holds parts of two rows of each product. */
__device__ __forceinline__ int own_row(int half) {
  return threadIdx.x % kWarpgroup / kWarpSize * 16 + threadIdx.x % kWarpSize / 4 + half * 8;
}

__device__ __forceinline__ void score_tile(float (&dots)[8][4], Shared& shared, int stage) {
  const uint64_t queries = describe(&shared.queries), keys = describe(&shared.stages[stage]);
  begin_products(dots);
#pragma unroll
  for (int step = 0; step < kKeyDim / 16; ++step) {
    const int chunks = step / 4 * kRows * kBlockChunks + step % 4 * 2;
    multiply_transposed(dots, queries + chunks, keys + chunks, step > 0);
  }
  finish_products(dots);
}

/** `tiles` counts the CTA's tiles over all its pieces, which gives each one's stage and phase. */
__device__ __forceinline__ void score_piece(const Args& args, Shared& shared, const Piece& piece, unsigned& tiles) {
  const Problem& p = args.p;
  const RowGroup rows(args);
  TileCopier<kRows, kWarpgroup>::fetch_queries(shared.queries, rows.queries(p, piece.request), rows.count);
  commit_copies();
  wait_for_copies<0>();
  publish_to_wgmma();
  sync_scorers();

  RowSoftmax<4> softmax[2];
  float dots[8][4] = {};
  for (int token = piece.begin; token < piece.end; token += kTileTokens, ++tiles) {
    const int stage = tiles % kStages;
    const bool masked = token + kTileTokens > piece.prefix;
    uint32_t visible[2][2] = {};
    if (masked) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        visible[i / 2][i % 2] =
            visible_tokens(p, piece, rows, own_row(i / 2), token + i % 2 * 32) >> threadIdx.x % 4 * 2;
      }
    }
    shared.filled[stage].wait(tiles / kStages % 2);
    publish_to_wgmma();
    score_tile(dots, shared, stage);

    float scores[2][16], shrink[2];
#pragma unroll
    for (int i = 0; i < 32; ++i) scores[i / 16][i % 16] = dots[i % 16 / 2][i / 16 * 2 + i % 2];
    if (masked) {
#pragma unroll
      for (int i = 0; i < 32; ++i) {
        if (!(visible[i / 16][i % 16 / 8] >> (i % 8 / 2 * 8 + i % 2) & 1)) scores[i / 16][i % 16] = -INFINITY;
      }
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) shrink[half] = softmax[half].absorb(scores[half], p.scale * kLog2E);

    sync_scorers();  // every warp has read the rotary values
    Block<kRows>& weights = shared.weights(stage);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = own_row(half);
#pragma unroll
      for (int n = 0; n < 8; ++n) weights.pair(row, n) = pack_bf16(scores[half][2 * n], scores[half][2 * n + 1]);
      if (threadIdx.x % 4 == 0) shared.shrink[stage][row] = shrink[half];
    }
    if (token + kTileTokens >= piece.end) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const float factor = softmax[half].finish(args, piece, rows, own_row(half));
        if (threadIdx.x % 4 == 0) shared.normalize[stage][own_row(half)] = factor;
      }
    }
    publish_to_wgmma();
    shared.weighed[stage].arrive();
  }
}

using KeyCopier = TileCopier<kTileTokens, kSummerThreads>;

/** Walks over the worker's tiles, kStages ahead of the products. */
class Prefetcher {
 public:
  __device__ Prefetcher(const Args& args, const Piece& first) : ahead_(first) {
    copier_.look_up(args.p, ahead_.request, ahead_.begin, ahead_.end);
  }

  __device__ __forceinline__ void refill(const Args& args, Shared& shared, int stage) {
    if (ahead_.begin >= ahead_.end) return;
    copier_.fetch_keys(shared.stages[stage], args.p, ahead_.begin);
    shared.filled[stage].arrive_when_copied();
    shared.filled[stage].arrive();
    ahead_.begin += kTileTokens;
    if (ahead_.begin >= ahead_.end && ahead_.next != kNone) ahead_ = args.pieces[ahead_.next];
    copier_.look_up(args.p, ahead_.request, ahead_.begin, ahead_.end);
  }

 private:
  KeyCopier copier_;
  Piece ahead_;  // what is left of it
};

__device__ __forceinline__ void scale_rows(float (&sums)[32][4], float upper, float lower) {
#pragma unroll
  for (auto& sum : sums) sum[0] *= upper, sum[1] *= upper, sum[2] *= lower, sum[3] *= lower;
}

__device__ __forceinline__ void sum_pieces(const Args& args, Shared& shared, const Piece& first, int summer) {
  constexpr int kOwnBlocks = kValueBlocks / 2;
  Prefetcher prefetcher(args, first);
  for (int stage = 0; stage < kStages; ++stage) prefetcher.refill(args, shared, stage);

  float sums[32][4] = {};
  int index = blockIdx.y, tokens_left = first.end - first.begin;
  for (unsigned tiles = 0;; ++tiles) {
    const int stage = tiles % kStages;
    Tile<kTileTokens>& tile = shared.stages[stage];
    shared.weighed[stage].wait(tiles / kStages % 2);
    const float upper = shared.shrink[stage][own_row(0)], lower = shared.shrink[stage][own_row(1)];
    if (!__all_sync(kAllLanes, upper == 1 && lower == 1)) scale_rows(sums, upper, lower);
    const uint64_t weights = describe(&shared.weights(stage)), values = describe(&tile.blocks[summer * kOwnBlocks]);
    begin_products(sums);
#pragma unroll
    for (int step = 0; step < kTileTokens / 16; ++step)
      multiply(sums, weights + step * 2, values + step * 16 * kBlockChunks);
    finish_products(sums);

    tokens_left -= kTileTokens;
    if (tokens_left <= 0) scale_rows(sums, shared.normalize[stage][own_row(0)], shared.normalize[stage][own_row(1)]);
    sync_summers();
    if (tokens_left <= 0) {
      // The output passes through the spent stage, so that it leaves in whole lines.
      const Piece piece = args.pieces[index];
      shared.filled[stage].wait(tiles / kStages % 2);
#pragma unroll
      for (int n = 0; n < 32; ++n) {
        uint32_t* to = &tile.blocks[summer * kOwnBlocks + n / 8].pair(own_row(0), n % 8);
        to[0] = pack_bf16(sums[n][0], sums[n][1]);
        to[8 * kBlockValues / 2] = pack_bf16(sums[n][2], sums[n][3]);
      }
      sync_summers();
      const RowGroup rows(args);
      KeyCopier::store_outputs(tile, output_rows(args, piece, rows), rows.count);
      if (piece.next == kNone) return;
      index = piece.next;
      tokens_left = args.pieces[index].end - args.pieces[index].begin;
#pragma unroll
      for (auto& sum : sums) sum[0] = sum[1] = sum[2] = sum[3] = 0;
    }
    // A thread overwrites only the chunks that it has just stored, so the output needs no barrier before this.
    prefetcher.refill(args, shared, stage);
  }
}

__device__ __forceinline__ void attend(const Args& args) {
  extern __shared__ __align__(1024) unsigned char memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  harness::stamp_start(args.spans);
  let_combine_launch();
  Piece piece = args.pieces[blockIdx.y];
  if (threadIdx.x < kStages) {
    shared.filled[threadIdx.x].init(2 * kSummerThreads);
    shared.weighed[threadIdx.x].init(kWarpgroup);
  }
  __syncthreads();
  if (piece.begin == piece.end) return;

  const int warpgroup = warpgroup_index();
  if (warpgroup == 0) {
    for (unsigned tiles = 0;; piece = args.pieces[piece.next]) {
      score_piece(args, shared, piece, tiles);
      if (piece.next == kNone) break;
    }
  } else {
    sum_pieces(args, shared, piece, warpgroup - 1);
  }
  harness::stamp_end(args.spans);
}

}  // namespace attention::tensor_core::hopper
