#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <onnxlens/export/layout.hpp>
#include <onnxlens/wire/concat.hpp>
#include <random>
#include <set>
#include <thread>

namespace onnxlens::exporter {
namespace {

BoxId add_box(Diagram& diagram, std::string label, BoxId parent = no<BoxId>, BoxKind kind = BoxKind::op) {
  return diagram.boxes.add({.kind = kind, .label = std::move(label), .parent = parent});
}

/// Frames at random depths, edges of all kinds and lengths, and if `tangled` also cycles and scattered frames.
Diagram random_diagram(unsigned seed, unsigned count, bool tangled) {
  std::mt19937 random{seed};
  const auto below = [&](std::size_t limit) { return static_cast<unsigned>(random() % limit); };
  Diagram diagram;
  std::vector<BoxId> open{no<BoxId>};
  std::vector<BoxId> ends;
  std::set<std::pair<BoxId, BoxId>> joined;
  for (unsigned at = 0; at < count; ++at) {
    if (open.size() > 1 && below(5) == 0)
      open.erase(tangled ? open.begin() + 1 + below(open.size() - 1) : open.end() - 1);
    const bool frame = below(7) == 0;
    const BoxId id =
        add_box(diagram, std::string(1 + below(20), 'n'), open[tangled ? below(open.size()) : open.size() - 1],
                frame            ? BoxKind::frame
                : below(12) == 0 ? BoxKind::junction
                                 : BoxKind::op);
    Box& box = diagram.boxes[id];
    if (box.kind == BoxKind::junction) box.label.clear();
    if (box.kind == BoxKind::op && below(6) == 0) box.symbol = "+";
    box.lines.resize(below(3), "small print");
    box.repeat = below(8) == 0 ? 12 : 1;
    if (frame) open.push_back(id);
    if (frame && below(4) != 0) continue;
    ends.push_back(id);
    for (unsigned edge = below(4); edge > 0; --edge) {
      std::pair pair{ends[ends.size() - 1 - below(std::min<std::size_t>(ends.size(), below(6) == 0 ? count : 5))], id};
      if (tangled && below(8) == 0) std::swap(pair.first, pair.second);
      if ((!tangled && pair.first == id) || !joined.insert(pair).second) continue;
      diagram.edges.push_back(
          {pair.first, pair.second, static_cast<EdgeKind>(below(3)), below(3) == 0 ? concat("batch×", below(2)) : ""});
    }
  }
  return diagram;
}

constexpr double slack = 0.05;

bool overlap(const Rect& a, const Rect& b) {
  return a.x + slack < b.right() && b.x + slack < a.right() && a.y + slack < b.bottom() && b.y + slack < a.bottom();
}

bool encloses(const Rect& outer, const Rect& inner) {
  return outer.x - slack <= inner.x && outer.y - slack <= inner.y && inner.right() <= outer.right() + slack &&
         inner.bottom() <= outer.bottom() + slack;
}

bool is_inside(const Diagram& diagram, BoxId box, BoxId frame) {
  while (exists(box) && box != frame) box = diagram.boxes[box].parent;
  return exists(box);
}

/// What no line may cross: boxes, labels, and the titles of frames. Each "n" of a title is 6.7 points wide.
std::vector<Rect> obstacles_of(const Diagram& diagram, const Layout& layout) {
  std::vector<Rect> obstacles;
  for (const BoxId id : diagram.boxes.ids()) {
    const Box& box = diagram.boxes[id];
    const Rect& rect = layout.boxes[id];
    if (std::ranges::count(diagram.boxes, id, &Box::parent) > 0) {
      obstacles.push_back({rect.x + 10, rect.y + 6, 6.7 * static_cast<double>(box.label.size()), 11});
    } else if (box.kind != BoxKind::junction || !box.label.empty()) {
      obstacles.push_back(rect);
    }
  }
  for (const Route& route : layout.routes)
    if (route.label.width > 0) obstacles.push_back(route.label);
  return obstacles;
}

std::string box_fault(const Diagram& diagram, const Layout& layout) {
  for (const BoxId a : diagram.boxes.ids()) {
    if (!encloses({0, 0, layout.size.width, layout.size.height}, layout.boxes[a])) return "a box is off the page";
    for (const BoxId b : IdRange<BoxId>{0, to_index(a)}) {
      if (is_inside(diagram, a, b) ? !encloses(layout.boxes[b], layout.boxes[a])
                                   : overlap(layout.boxes[a], layout.boxes[b]))
        return concat("boxes ", to_index(a), " and ", to_index(b), " collide");
    }
  }
  return "";
}

std::string edge_fault(const Diagram& diagram, const Layout& layout) {
  const std::vector<Rect> obstacles = obstacles_of(diagram, layout);
  for (std::size_t at = 0; at < diagram.edges.size(); ++at) {
    const Edge& edge = diagram.edges[at];
    const std::vector<Point>& points = layout.routes[at].points;
    if (edge.kind == EdgeKind::unseen) continue;
    // A line ends at the cards behind a box of copies, which would hide its arrow.
    const auto touches = [&](BoxId id, const Point& end) {
      const Rect& box = layout.boxes[id];
      const double cards = diagram.boxes[id].repeat > 1 ? 5 : 0;
      return encloses({box.x, box.y, box.width + cards, box.height + cards}, {end.x, end.y});
    };
    if (points.size() < 2 || !touches(edge.from, points.front()) || !touches(edge.to, points.back())) {
      return concat("edge ", at, " does not join its boxes");
    }
    for (std::size_t step = 1; step < points.size(); ++step) {
      const auto [a, b] = std::pair{points[step - 1], points[step]};
      const Rect stretch{std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
      if (std::min(stretch.width, stretch.height) > slack) return concat("edge ", at, " slants");
      if (std::ranges::any_of(obstacles, [&](const Rect& obstacle) { return overlap(obstacle, stretch); }))
        return concat("edge ", at, " crosses a box or text");
    }
  }
  return "";
}

void check_layout(Diagram diagram, Direction direction) {
  add_tags(diagram);
  const Result<Layout> layout = lay_out(diagram, {.direction = direction});
  REQUIRE(layout.ok());
  CHECK(box_fault(diagram, *layout) + edge_fault(diagram, *layout) == std::string{});
}

/// Residual blocks that all read one mask.
Diagram residual_chain(unsigned blocks) {
  Diagram diagram;
  const BoxId mask = add_box(diagram, "mask", no<BoxId>, BoxKind::input);
  BoxId last = add_box(diagram, "x", no<BoxId>, BoxKind::input);
  for (unsigned block = 0; block < blocks; ++block) {
    const BoxId frame = add_box(diagram, "a layer with a long title", no<BoxId>, BoxKind::frame);
    const BoxId norm = add_box(diagram, "Norm", frame);
    const BoxId attention = add_box(diagram, "Attention", frame);
    const BoxId sum = diagram.boxes.add({.label = "Add", .symbol = "+", .parent = frame});
    diagram.edges.insert(diagram.edges.end(), {{last, norm, EdgeKind::main, "batch×sequence×256"},
                                               {norm, attention, EdgeKind::main},
                                               {mask, attention, EdgeKind::side},
                                               {attention, sum, EdgeKind::main},
                                               {last, sum}});
    last = sum;
  }
  return diagram;
}

TEST_CASE("nothing in a layout collides, whatever the graph") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    check_layout(random_diagram(seed, seed % 20 == 19 ? 200 : 2 + seed % 40, seed % 3 == 0),
                 seed % 4 == 1 ? Direction::right : Direction::down);
  }
}

TEST_CASE("past its budget, a layout does without Graphviz and still has no collision") {
  static int runs = 0;
  watch_graphviz([](bool running) { runs += running ? 1 : 0; });
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Diagram diagram = random_diagram(seed, 40, true);
    runs = 0;
    const Result<Layout> layout = lay_out(diagram, {.effort = seed % 2});
    CHECK(runs <= static_cast<int>(seed % 2));
    CHECK(box_fault(diagram, *layout) + edge_fault(diagram, *layout) == std::string{});
  }
  watch_graphviz(nullptr);
}

TEST_CASE("an empty diagram has a page") {
  const Result<Layout> layout = lay_out({});
  REQUIRE(layout.ok());
  CHECK(layout->size.width > 0);
}

TEST_CASE("the main path runs straight through frames") {
  const Diagram diagram = residual_chain(4);
  for (const Direction direction : {Direction::down, Direction::right}) {
    const Layout layout = *lay_out(diagram, {.direction = direction});
    for (std::size_t at = 0; at < diagram.edges.size(); ++at)
      if (diagram.edges[at].kind == EdgeKind::main) CHECK(layout.routes[at].points.size() == 2);
  }
}

TEST_CASE("a side branch in a frame does not bend the main path") {
  Diagram diagram;
  const BoxId frame = add_box(diagram, "MLP", no<BoxId>, BoxKind::frame);
  const BoxId start = add_box(diagram, "Norm", frame);
  const BoxId up = add_box(diagram, "Linear", frame);
  const BoxId gate = add_box(diagram, "Linear", frame);
  const BoxId down = add_box(diagram, "Linear with a very long label", frame);
  diagram.edges = {{start, gate, EdgeKind::main}, {gate, down, EdgeKind::main}, {start, up}, {up, down}};
  const Layout layout = *lay_out(diagram);
  CHECK(layout.boxes[start].centre().x == layout.boxes[gate].centre().x);
  CHECK(layout.boxes[gate].centre().x == layout.boxes[down].centre().x);
}

TEST_CASE("a tensor with many distant users becomes tags, and copies are laid out once") {
  static std::atomic<int> runs;
  Diagram diagram = residual_chain(2000);
  add_tags(diagram);
  CHECK(std::ranges::count(diagram.edges, EdgeKind::unseen, &Edge::kind) > 1980);
  runs = 0;
  watch_graphviz([](bool running) { runs += running; });
  const Result<Layout> layout = lay_out(diagram);
  watch_graphviz(nullptr);
  REQUIRE(layout.ok());
  CHECK(runs > 0);
  CHECK(runs < 10);
  CHECK(layout->size.width < 600);
}

TEST_CASE("a fan too wide for dot, and frames nested too deep for it") {
  Diagram fan;
  const BoxId source = add_box(fan, "Split");
  for (int branch = 0; branch < 300; ++branch) fan.edges.push_back({source, add_box(fan, "Relu")});
  const BoxId sink = add_box(fan, "Concat");
  for (const BoxId branch : IdRange<BoxId>{1, 301}) fan.edges.push_back({branch, sink});
  check_layout(fan, Direction::down);

  Diagram nest;
  const BoxId outside = add_box(nest, "x");
  BoxId frame = no<BoxId>;
  for (int depth = 0; depth < 40; ++depth) {
    frame = add_box(nest, "n", frame, BoxKind::frame);
    nest.edges.push_back({outside, add_box(nest, "Relu", frame)});
  }
  check_layout(nest, Direction::down);
}

TEST_CASE("threads get the same layout as one caller") {
  const Diagram diagram = random_diagram(5, 40, false);
  const auto places = [&] {
    std::vector<double> xs;
    const Layout layout = *lay_out(diagram);
    for (const Rect& box : layout.boxes) xs.push_back(box.x);
    return xs;
  };
  std::vector<std::vector<double>> results(4);
  std::vector<std::thread> threads;
  for (auto& result : results) threads.emplace_back([&places, &result] { result = places(); });
  for (std::thread& thread : threads) thread.join();
  for (const auto& result : results) CHECK(result == places());
}

TEST_CASE("a box has room for its text") {
  // Helvetica Bold has a W of 0.944 em, and an ideograph is one em.
  CHECK(box_size({.label = std::string(20, 'W')}).width > 20 * 0.944 * 11);
  CHECK(box_size({.label = "卷积卷积卷积卷积卷积"}).width > 10 * 11);
  CHECK(box_size({.label = "a", .lines = {"b", "c"}}).height >= box_size({.label = "a"}).height + 2 * 9);
}

TEST_CASE("the main path runs through the middle of a fan of branches") {
  Diagram diagram;
  const BoxId fork = add_box(diagram, "fork");
  const BoxId join = add_box(diagram, "join");
  for (int branch = 0; branch < 5; ++branch) {
    const BoxId id = add_box(diagram, "branch");
    const EdgeKind kind = branch == 4 ? EdgeKind::main : EdgeKind::plain;
    diagram.edges.push_back({fork, id, kind});
    diagram.edges.push_back({id, join, kind});
  }
  const Result<Layout> layout = lay_out(diagram, {});
  REQUIRE(layout.ok());
  const Rect& top = layout->boxes[fork];
  CHECK(std::abs(top.x + top.width / 2 - layout->size.width / 2) < 5);
}

}  // namespace
}  // namespace onnxlens::exporter
