// Scratch memory counts itself towards the object that a Reusable lends.
#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "base/reusable.h"

namespace jetpeg::test {
namespace {

struct Owner {
  Scratch fixed;
  ScratchVector<uint32_t> list;
  std::deque<Scratch> added;
};

TEST(Scratch, CountsMembersThatAreAddedLaterOrGrowOnOtherThreads) {
  Reusable<Owner> owners;
  owners.borrow();
  const size_t empty = owners.bytes();
  {
    auto owner = owners.borrow();
    owner->fixed.reserve<uint16_t>(500);
    owner->fixed.reserve<uint16_t>(1000);
    owner->list.reserve(100);
    Scratch& added = owner->added.emplace_back();
    std::thread([&added] { added.reserve<uint8_t>(30); }).join();
    Scratch temporary;
    temporary.reserve<uint8_t>(7);
  }
  EXPECT_EQ(owners.bytes() - empty, 2000 + 400 + 30);
  owners.free_idle();
  EXPECT_EQ(owners.bytes(), 0);
}

TEST(Scratch, ALoanInsideAnotherKeepsItsOwnTotal) {
  Reusable<Owner> outers;
  Reusable<Owner> inners;
  {
    auto outer = outers.borrow();
    inners.borrow()->added.emplace_back().reserve<uint8_t>(100);
    outer->added.emplace_back().reserve<uint8_t>(1000);
  }
  EXPECT_EQ(outers.bytes() - inners.bytes(), 900);
  EXPECT_EQ(ScratchTotal::Scope::get(), nullptr);
}

}  // namespace
}  // namespace jetpeg::test
