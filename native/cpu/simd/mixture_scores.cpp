#include "cpu/mixture_scores.h"

#include <limits>

#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int kVectors = kMixtureFrames / kLanes<float>;

using Block = std::array<Vector<float>, kVectors>;

// No step is fused or reordered, so every instruction set gives the same alignments. Viterbi training turns a
// difference in the last bit into another tree.
HWY_INLINE Block logDensity(const Mixture& mixture, int32_t gaussian, const float* frames) {
  const float* const means = mixture.means + gaussian * mixture.dimension;
  const float* const scales = mixture.scales + gaussian * mixture.dimension;
  Block density;
  density.fill(splat<float>(mixture.peaks[gaussian]));
  for (int64_t column = 0; column < mixture.dimension; ++column) {
    const auto mean = hn::Set(Tag<float>(), means[column]), scale = hn::Set(Tag<float>(), scales[column]);
    unrolled<kVectors>([&](auto at) {
      const auto values = hn::LoadU(Tag<float>(), frames + column * kMixtureFrames + at * kLanes<float>);
      const auto distance = (values - mean) * scale;
      density[at] = density[at] - distance * distance;
    });
  }
  return density;
}

}  // namespace

void scoreMixture(const Mixture& mixture, const float* frames, MixtureScores& best) {
  const Tag<int32_t> places;
  best.scores.fill(-std::numeric_limits<float>::infinity());
  best.gaussians.fill(0);
  for (int32_t gaussian = 0; gaussian < mixture.gaussians; ++gaussian) {
    const Block density = logDensity(mixture, gaussian, frames);
    unrolled<kVectors>([&](auto at) {
      const WholeVector<float> own{at * kLanes<float>};
      int32_t* const winners = best.gaussians.data() + own.index;
      const auto before = own.load(best.scores.data());
      const auto wins = density[at] > before;
      own.store(hn::IfThenElse(wins, density[at], before), best.scores.data());
      hn::StoreU(
          hn::IfThenElse(hn::RebindMask(places, wins), hn::Set(places, gaussian), hn::LoadU(places, winners)),
          places, winners);
    });
  }
}

}  // namespace lw::cpu::LW_ISA
