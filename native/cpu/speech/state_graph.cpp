#include "cpu/speech/state_graph.h"

#include <algorithm>

#include "common/error.h"

namespace lw::speech {

void checkIndices(Span<const int32_t> indices, int64_t least, int64_t end, const char* name) {
  for (const int32_t index : indices)
    require(index >= least && index < end, name, " holds ", index, ", outside ", least, " to ", end - 1);
}

void checkRanges(Span<const int32_t> first, int64_t owners, int64_t items, const char* name) {
  require(first.size == owners + 1 && first[0] >= 0 && first[owners] == items &&
              std::is_sorted(first.begin(), first.end()),
          name, " must be ", owners + 1, " offsets that rise to ", items);
}

void StateGraph::check(int64_t classes, int32_t leastClass) const {
  require(arcLogProb.size == arcTarget.size && startLogProb.size == states(),
          "the graph's columns differ in length");
  checkIndices(classOf, leastClass, classes, "classOf");
  checkRanges(firstArc, states(), arcTarget.size, "firstArc");
  checkIndices(arcTarget, 0, states(), "arcTarget");
}

}  // namespace lw::speech
