// The peer `triton`: our Triton baseline, at the fastest of its configurations and split counts for each problem.

#include <algorithm>
#include <set>

#include "../attention/inputs.h"
#include "../harness/timing.h"
#include "triton_kernels.h"

namespace peers {
namespace {

using namespace attention;

constexpr int kMaxSplits = 256;  // the widest combine
constexpr int kFinalists = 8;
constexpr harness::Method kHeat{1, 100e3}, kFinal{9, 400e3};

struct Choice {
  const TritonKernel* kernel;
  int splits;

  int groups(const Geometry& g) const { return ceil_div(g.rows(), kernel->constant("tile_rows")); }
  int tiles(int length) const { return ceil_div(length, kernel->constant("tile_tokens")); }
};

/** The narrowest one that takes this many splits. */
const TritonKernel& combine_for(int splits) {
  for (const TritonKernel& kernel : triton_kernels()) {
    if (kernel.name == "triton_combine" && kernel.constant("max_splits") >= splits) return kernel;
  }
  throw std::logic_error("no Triton combine takes " + std::to_string(splits) + " splits");
}

/** Round numbers, and those that just fill the GPU one to four times over. */
std::set<int> split_counts(int ctas_a_split, int tiles) {
  const int sms = harness::device().multiProcessorCount;
  const int most = std::max(1, std::min({kMaxSplits, tiles, 16 * sms / ctas_a_split}));
  const int least = std::clamp(sms / 8 / ctas_a_split, 1, most);
  std::set<int> counts;
  const auto add = [&](int count) { counts.insert(std::clamp(count, least, most)); };
  for (int power = 1; power <= kMaxSplits; power *= 2) {
    for (const int odd : {1, 3, 5}) add(odd * power);
  }
  for (int fill = 1; fill <= 4; ++fill) add(fill * sms / ctas_a_split);
  return counts;
}

class Triton : public Variant {
 public:
  /** The settings `tile_rows` and `splits` narrow the search, so that the gate can reach each path. */
  Triton(const Geometry& g, const Params& settings) : g_(g) {
    const int tile_rows = harness::integer(settings, "tile_rows", 16, 64, 0);
    const int splits = harness::integer(settings, "splits", 1, kMaxSplits, 0);
    int most_splits = 1;
    for (const TritonKernel& kernel : triton_kernels()) {
      if (kernel.name != "triton_attend" || (tile_rows && kernel.constant("tile_rows") != tile_rows)) continue;
      const Choice whole{&kernel, 1};
      const int ctas = g.batch * whole.groups(g), tiles = whole.tiles(g.max_pages * g.page_size());
      for (const int count : splits ? std::set<int>{splits} : split_counts(ctas, tiles)) {
        choices_.push_back({&kernel, count});
        most_splits = std::max(most_splits, count);
      }
    }
    if (choices_.empty()) throw harness::Unsupported("a Triton tile that tall does not fit this GPU's shared memory.");
    chosen_ = choices_.back();
    lse_ = Buffer<float>(size_t(g.batch) * most_splits * g.rows());
    partial_ = Buffer<bf16>(lse_.size() * kValueDim);
  }

  std::string name() const override { return chosen_.kernel->name; }

  Params facts() const override {
    const int ctas = g_.batch * chosen_.groups(g_) * chosen_.splits;
    return harness::merged(chosen_.kernel->config,
                           {{"ctas", ctas}, {"splits", chosen_.splits}, {"candidates", choices_.size()}});
  }

  /** A check has one copy of the inputs, and tunes nothing. */
  void plan(const std::vector<int>& lengths) override {
    if (copies.size() > 1 && !tuned_) tune(lengths);
    tuned_ = true;
  }

  std::vector<int> borders(int, int length) const override {
    std::vector<int> tokens;
    for (int split = 0; split < chosen_.splits; ++split)
      tokens.push_back(split * chosen_.tiles(length) / chosen_.splits * chosen_.kernel->constant("tile_tokens"));
    return tokens;
  }

  void attend(harness::Call& call, const Problem& p) override { launch(chosen_, p, call.main_only); }

 private:
  void launch(const Choice& choice, const Problem& p, bool main_only = false) const {
    const bool whole = choice.splits == 1;
    choice.kernel->launch(dim3(choice.groups(p), choice.splits, p.batch), p.query, p.pages, p.page_table, p.lengths,
                          p.mask, whole ? p.out : partial_.data(), lse_.data(), p.heads, p.q, p.page_shift, p.max_pages,
                          p.scale * kLog2E);
    if (whole || main_only) return;
    const TritonKernel& combine = combine_for(choice.splits);
    combine.launch(dim3(kValueDim / combine.constant("columns"), p.rows(), p.batch), partial_.data(), lse_.data(),
                   p.out, choice.splits);
  }

  /** All run a heat, and the fastest a final. The workload's inputs are not drawn yet, so it draws its own. */
  void tune(const std::vector<int>& lengths) {
    std::vector<Inputs> inputs;
    for (size_t copy = 0; copy < copies.size(); ++copy) inputs.emplace_back(g_);
    draw_inputs(inputs[0], lengths, std::vector<std::vector<int>>(g_.batch), 0);
    for (size_t copy = 1; copy < inputs.size(); ++copy) inputs[copy].copy_from(inputs[0]);

    std::vector<Choice> finalists = fastest_first(choices_, inputs, kHeat);
    finalists.resize(std::min<size_t>(finalists.size(), kFinalists));
    chosen_ = fastest_first(finalists, inputs, kFinal).front();
  }

  /** Timed as the contest will time the winner: in graphs, over the rotating copies. */
  std::vector<Choice> fastest_first(const std::vector<Choice>& choices, const std::vector<Inputs>& inputs,
                                    const harness::Method& method) const {
    std::vector<harness::Contestant> trials;
    for (const Choice& choice : choices) {
      const auto enqueue = [this, &inputs, choice](int copy) { launch(choice, inputs[copy].problem(copies[0].out)); };
      enqueue(0);  // loads its kernels, outside graph capture
      trials.push_back({{}, "", enqueue});
    }
    std::vector<Choice> ranked;
    for (const size_t index : harness::fastest_first(trials, inputs.size(), method)) ranked.push_back(choices[index]);
    return ranked;
  }

  Geometry g_;
  std::vector<Choice> choices_;
  Choice chosen_{};
  bool tuned_ = false;
  Buffer<float> lse_;
  Buffer<bf16> partial_;
};

const Registration kTriton("triton", {Params{}}, [](const Geometry& g, const Params& settings) {
  return std::make_unique<Triton>(g, settings);
});

}  // namespace
}  // namespace peers
