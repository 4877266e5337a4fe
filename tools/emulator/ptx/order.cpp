#include "ptx/order.h"

#include <algorithm>
#include <numeric>

namespace jetpeg::emulator {
namespace {

using Graph = std::vector<syntax::Block>;
using Indices = std::vector<int>;
using BlockSet = std::vector<uint8_t>;  // a flag for each block

// What `start` leads to without leaving `within`, itself included.
BlockSet reach(const Graph& graph, int start, const BlockSet& within) {
  BlockSet found(graph.size());
  found[start] = 1;
  for (Indices stack = {start}; !stack.empty();) {
    const syntax::Block& block = graph[stack.back()];
    stack.pop_back();
    for (const int successor : {block.taken, block.next}) {
      if (successor == kNoBlock || within[successor] == 0 || found[successor] != 0) continue;
      found[successor] = 1;
      stack.push_back(successor);
    }
  }
  return found;
}

bool leads_to(const syntax::Block& block, int successor) {
  return block.taken == successor || block.next == successor;
}

// Sends the loop's ways back to its head through one new block, and returns that.
int add_latch(Graph& graph, const Indices& loop, const Indices& earlier) {
  const auto entry = std::ranges::find_if(loop, [&](int member) {
    return std::ranges::any_of(earlier, [&](int block) { return leads_to(graph[block], member); });
  });
  const int head = entry != loop.end() ? *entry : loop[0];
  const int latch = static_cast<int>(graph.size());
  graph.emplace_back().next = head;
  for (const int member : loop) {
    if (graph[member].taken == head) graph[member].taken = latch;
    if (graph[member].next == head) graph[member].next = latch;
  }
  return latch;
}

// A topological order, in which each loop stays together and ends in its latch.
Indices arrange(Graph& graph, const Indices& blocks) {
  BlockSet within(graph.size());
  for (const int block : blocks) within[block] = 1;
  std::vector<BlockSet> reached(graph.size());
  Indices reach_counts(graph.size());
  for (const int block : blocks) {
    reached[block] = reach(graph, block, within);
    reach_counts[block] = std::reduce(reached[block].begin(), reached[block].end(), 0);
  }
  Indices by_reach = blocks, order;
  std::ranges::stable_sort(by_reach, {}, [&](int block) { return -reach_counts[block]; });
  for (const int block : by_reach) {
    if (std::ranges::find(order, block) != order.end()) continue;
    Indices loop = blocks;
    std::erase_if(loop,
                  [&](int other) { return !reached[block][other] || !reached[other][block]; });
    if (loop.size() == 1 && !leads_to(graph[block], block)) {
      order.push_back(block);
      continue;
    }
    const int latch = add_latch(graph, loop, order);
    std::ranges::copy(arrange(graph, loop), std::back_inserter(order));
    order.push_back(latch);
  }
  return order;
}

}  // namespace

std::vector<syntax::Block> order_blocks(std::vector<syntax::Block> blocks) {
  const BlockSet is_used = reach(blocks, 0, BlockSet(blocks.size(), 1));
  Indices used(blocks.size());
  std::iota(used.begin(), used.end(), 0);
  std::erase_if(used, [&](int block) { return is_used[block] == 0; });
  const Indices order = arrange(blocks, used);
  Indices places(blocks.size());
  for (int place = 0; const int block : order) places[block] = place++;
  Graph ordered;
  for (const int index : order) {
    syntax::Block& block = ordered.emplace_back(std::move(blocks[index]));
    if (block.taken != kNoBlock) block.taken = places[block.taken];
    if (block.next != kNoBlock) block.next = places[block.next];
  }
  return ordered;
}

}  // namespace jetpeg::emulator
