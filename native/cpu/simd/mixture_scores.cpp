#include "cpu/mixture_scores.h"

#include <limits>

#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int kVectors = kMixtureFrames / kLanes<float>;
// Each sum is kept in parts, so that a multiply-add need not wait for the one before. There are as many at
// any vector width, so that AVX2 and AVX-512 give the same alignments.
constexpr int kParts = 2;

using Block = std::array<Vector<float>, kVectors>;

HWY_INLINE Block logDensity(const Mixture& mixture, int32_t gaussian, const float* frames) {
  const float* const means = mixture.means + gaussian * mixture.dimension;
  const float* const scales = mixture.scales + gaussian * mixture.dimension;
  Block parts[kParts];
  unrolled<kParts>(
      [&](auto part) { parts[part].fill(splat<float>(part == 0 ? mixture.peaks[gaussian] : 0)); });
  const auto subtractSquare = [&](int64_t column, Block& sums) {
    const auto mean = hn::Set(Tag<float>(), means[column]), scale = hn::Set(Tag<float>(), scales[column]);
    unrolled<kVectors>([&](auto at) {
      const auto values = hn::LoadU(Tag<float>(), frames + column * kMixtureFrames + at * kLanes<float>);
      const auto distance = (values - mean) * scale;
      sums[at] = hn::NegMulAdd(distance, distance, sums[at]);
    });
  };
  int64_t column = 0;
  for (; column + kParts <= mixture.dimension; column += kParts)
    unrolled<kParts>([&](auto part) { subtractSquare(column + part, parts[part]); });
  for (; column < mixture.dimension; ++column) subtractSquare(column, parts[0]);
  unrolled<kParts - 1>(
      [&](auto part) { unrolled<kVectors>([&](auto at) { parts[0][at] += parts[part + 1][at]; }); });
  return parts[0];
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
