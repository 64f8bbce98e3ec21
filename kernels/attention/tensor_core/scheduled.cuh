// The host's side of the tensor-core kernels: a variant is a kernel and a way to schedule it.
#pragma once

#include <algorithm>

#include "combine.h"
#include "work.cuh"

namespace attention::tensor_core {

/** A main kernel, and what the host must know of it. The costs are round figures from sm_90; plans need no better. */
struct Design {
  const harness::Kernel& kernel;
  int block_h;
  int tile_tokens;
  double tile_ns;  // for a CTA that has its SM to itself
  int piece_cost;  // in tiles

  int head_groups(const Geometry& g) const { return ceil_div(g.rows(), block_h); }
};

// Defined in block_h.cu.
extern const Design kBlockH16, kBlockH32;

/** The dynamic shared memory at which as many CTAs are resident as the setting `ctas_per_sm` asks for. */
inline int padded_smem(const harness::Kernel& kernel, const Params& settings) {
  const int natural = kernel.ctas_per_sm(), wanted = harness::integer(settings, "ctas_per_sm", 1, 32, natural);
  if (wanted == natural) return kernel.dynamic_smem;
  constexpr int kGranule = 128;
  const cudaDeviceProp& gpu = harness::device();
  const int one_more_fits = gpu.sharedMemPerMultiprocessor / (wanted + 1) - gpu.reservedSharedMemPerBlock;
  const int smem = std::max(kernel.dynamic_smem, one_more_fits / kGranule * kGranule + kGranule);
  if (kernel.ctas_per_sm(smem) != wanted) {
    throw harness::Unsupported(std::string(kernel.name) + " cannot have " + std::to_string(wanted) +
                               " CTAs an SM on this GPU");
  }
  return smem;
}

/** What a scheduler may need at most, whatever the lengths. A captured graph holds the grid and the buffers. */
struct Capacity {
  int workers, pieces, partials;
};

class Scheduled : public Variant {
 public:
  using Scheduler = std::function<Schedule(const Requests&)>;

  Scheduled(const Design& design, const Geometry& g, int smem, Capacity capacity, Scheduler scheduler)
      : design_(design),
        g_(g),
        smem_(smem),
        capacity_(capacity),
        scheduler_(std::move(scheduler)),
        pieces_(capacity.pieces),
        merges_(g.batch),
        lse_(size_t(std::max(1, capacity.partials)) * g.rows()),
        partials_(lse_.size() * kValueDim) {}

  std::string name() const override { return design_.kernel.name; }

  /** `ctas` counts those that have work, and `splits` is the mean number of pieces a request. */
  Params facts() const override {
    const auto busy = [](const Piece& piece) { return piece.begin < piece.end; };
    const auto first = schedule_.pieces.begin();
    return {{"ctas", std::count_if(first, first + capacity_.workers, busy) * design_.head_groups(g_)},
            {"splits", double(std::count_if(first, schedule_.pieces.end(), busy)) / g_.batch},
            {"ctas_per_sm", design_.kernel.ctas_per_sm(smem_)}};
  }

  void plan(const std::vector<int>& lengths) override {
    schedule_ = scheduler_({lengths, g_.q, design_.tile_tokens});
    schedule_.merges.resize(g_.batch);
    pieces_.upload(schedule_.pieces);
    merges_.upload(schedule_.merges);
  }

  std::vector<int> borders(int request, int) const override {
    std::vector<int> tokens;
    for (const Piece& piece : schedule_.pieces) {
      if (piece.request == request && piece.begin > 0) tokens.push_back(piece.begin);
    }
    return tokens;
  }

  void attend(harness::Call& call, const Problem& p) override {
    const int groups = design_.head_groups(g_);
    const dim3 grid(groups, capacity_.workers);
    harness::CtaSpan* spans = call.spans(design_.kernel, grid);
    const Args args{p, pieces_.data(), ceil_div(p.rows(), groups), partials_.data(), lse_.data(), spans};
    call.launch(design_.kernel, grid, args, {smem_, {}});
    if (capacity_.partials == 0) return;
    launch_combine(call, p, {merges_.data(), partials_.data(), lse_.data()}, capacity_.workers);
  }

 private:
  const Design& design_;
  Geometry g_;
  int smem_;
  Capacity capacity_;
  Scheduler scheduler_;
  Schedule schedule_;
  Buffer<Piece> pieces_;
  Buffer<Merge> merges_;
  Buffer<float> lse_;
  Buffer<bf16> partials_;
};

/** Settings: `target_ctas` or `splits`, `min_chunk` and `ctas_per_sm`. */
inline std::unique_ptr<Variant> with_fixed_target(const Design& design, const Geometry& g, const Params& settings) {
  using harness::integer;
  constexpr int kMaxCtas = 1 << 16, kMaxChunk = 1 << 22;
  const int target_ctas = integer(settings, "target_ctas", 1, kMaxCtas, 256);
  const int min_chunk = integer(settings, "min_chunk", design.tile_tokens, kMaxChunk, 128);
  const int wanted =
      integer(settings, "splits", 1, kMaxCtas, splits_for_target(target_ctas, g.batch, design.head_groups(g)));
  const int splits = splits_of_request(wanted, g.max_pages * g.page_size(), min_chunk), workers = g.batch * splits;
  if (workers > harness::device().maxGridSize[1]) {
    throw harness::Unsupported("batch × splits is more than a grid holds");
  }
  return std::make_unique<Scheduled>(
      design, g, padded_smem(design.kernel, settings), Capacity{workers, workers, splits > 1 ? workers : 0},
      [=](const Requests& requests) { return split_evenly(requests, splits, min_chunk); });
}

inline Machine machine_for(const Design& design, const Geometry& g, int ctas_per_sm) {
  constexpr double kCrowding = 0.4;        // each further CTA on an SM makes a tile take this much longer
  constexpr double kAttainable = 0.85;     // of the memory's peak rate
  constexpr double kPartialTraffic = 1.5;  // a partial output is written and read again, partly in L2
  constexpr double kCombineNs = 1500;
  int memory_khz;
  CUDA_CHECK(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, 0));
  const double bytes_per_ns = kAttainable * 2 * (memory_khz * 1e-6) * harness::device().memoryBusWidth / 8;
  Machine machine;
  machine.workers = std::max(1, harness::device().multiProcessorCount * ctas_per_sm / design.head_groups(g));
  machine.piece_cost = design.piece_cost;
  machine.tile_ns = design.tile_ns * (1 + kCrowding * (ctas_per_sm - 1));
  machine.read_ns = design.tile_tokens * kKeyDim * sizeof(bf16) / bytes_per_ns;
  machine.combine_ns = kCombineNs;
  machine.partial_ns = kPartialTraffic * g.rows() * kValueDim * sizeof(bf16) / bytes_per_ns;
  return machine;
}

/** Settings: `ctas_per_sm`, and `max_workers`, by which a small case can give one CTA many tiles and pieces. */
inline std::unique_ptr<Variant> with_planner(const Design& design, const Geometry& g, const Params& settings) {
  const int smem = padded_smem(design.kernel, settings);
  // The GPU doubles CTAs up before every SM has one, so only a smaller grid gives each CTA an SM to itself. A graph
  // holds the grid, so it is chosen once, for the longest requests that the page table can hold.
  const Requests longest{std::vector<int>(g.batch, g.max_pages * g.page_size()), g.q, design.tile_tokens};
  const Machine alone = machine_for(design, g, 1), full = machine_for(design, g, design.kernel.ctas_per_sm(smem));
  Machine machine =
      plan_one_wave(longest, alone).predicted_ns <= plan_one_wave(longest, full).predicted_ns ? alone : full;
  machine.workers = std::min(machine.workers, harness::integer(settings, "max_workers", 1, INT_MAX, INT_MAX));
  const Capacity capacity{machine.workers, machine.workers + g.batch, machine.workers > 1 ? 2 * machine.workers : 0};
  return std::make_unique<Scheduled>(
      design, g, smem, capacity, [=](const Requests& requests) { return plan_one_wave(requests, machine).schedule; });
}

}  // namespace attention::tensor_core
