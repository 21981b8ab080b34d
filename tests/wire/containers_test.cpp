#include <doctest/doctest.h>

#include <onnxlens/wire/checked.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/small_vector.hpp>
#include <onnxlens/wire/text_table.hpp>
#include <ostream>
#include <random>

namespace onnxlens::wire {
namespace {

TEST_CASE("a small vector behaves as a vector does, inside its own storage and beyond") {
  std::mt19937 random{1};
  SmallVector<int, 4> ours;
  std::vector<int> theirs;
  for (int step = 0; step < 2000; ++step) {
    const auto at = static_cast<std::ptrdiff_t>(random() % (theirs.size() + 1));
    const auto action = random() % 4;
    if (action == 0) {
      ours.insert(ours.begin() + at, step);
      theirs.insert(theirs.begin() + at, step);
    } else if (action == 1) {
      ours.erase(ours.begin(), ours.begin() + at);
      theirs.erase(theirs.begin(), theirs.begin() + at);
    } else if (action == 2) {
      theirs.resize(random() % 12, step);
      ours.resize(theirs.size(), step);
    } else {
      SmallVector<int, 4> copy = ours;
      ours = std::move(copy);
    }
    REQUIRE(std::ranges::equal(ours, theirs));
  }
}

TEST_CASE("an id table keeps apart keys whose hashes collide, as it grows") {
  IdTable table;
  const auto is = [](std::uint32_t key) { return [key](std::uint32_t id) { return id == key; }; };
  for (std::uint32_t key = 0; key < 300; ++key) {
    std::uint32_t& id = table.claim(key % 7, is(key));
    REQUIRE(id == IdTable::absent);
    id = key;
  }
  for (std::uint32_t key = 0; key < 300; ++key) REQUIRE(table.find(key % 7, is(key)) == key);
  CHECK(table.find(0, is(700)) == IdTable::absent);
}

TEST_CASE("a text table numbers each text once, and keeps its own through a move") {
  TextTable first;
  CHECK(first.add_view("seen").is_new);
  for (std::uint32_t number = 1; number < 100; ++number) REQUIRE(first.add(concat(number)).number == number);
  TextTable table = std::move(first);
  CHECK_FALSE(table.add("seen").is_new);
  CHECK(table.find("42") == 42);
  CHECK(table.texts()[7] == "7");
  CHECK_FALSE(table.find("100"));
}

TEST_CASE("checked arithmetic never wraps") {
  CHECK_FALSE(checked_add<std::int64_t>(INT64_MAX, 1));
  CHECK_FALSE(checked_sub<std::int64_t>(0, INT64_MIN));
  CHECK(checked_mul<std::int64_t>(-3, 4) == -12);
  CHECK(saturating_mul(UINT64_MAX / 2, 3) == UINT64_MAX);
  CHECK(fits(8, 2, 10));
  CHECK_FALSE(fits(8, UINT64_MAX - 6, 10));
}

TEST_CASE("numbers are joined with their shortest digits") {
  CHECK(concat(0.1F, ' ', 0.1, ' ', INT64_MIN) == "0.1 0.1 -9223372036854775808");
  CHECK(join(std::vector{1, 2}, ", ") == "1, 2");
}

}  // namespace
}  // namespace onnxlens::wire
