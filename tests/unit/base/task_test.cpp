// An exception ends a task as surely as a result does.
#include "base/task.hpp"

#include <memory>
#include <stdexcept>
#include <string>

#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

Task<std::string> failLater(EventLoop* loop) {
  Callback<bool> pause([loop](std::function<void(bool)> done) {
    loop->post([done] { done(true); });
    return Ticket();
  });
  const bool resumed = co_await pause;
  if (resumed) throw std::runtime_error("broken");
  co_return "unreached";
}

Task<std::string> awaitFailure(EventLoop* loop) {
  auto failing = failLater(loop);
  co_return co_await failing;
}

TEST_CASE("a task that throws completes with what its owner makes of that") {
  EventLoop loop;
  std::string result;
  Ticket ticket;
  const auto done = [&](std::string value) {
    result = std::move(value);
    ticket.reset();
  };
  ticket = awaitFailure(&loop).start(loop, done, [](const std::string& message) { return "was " + message; });
  CHECK_THROWS_AS(loop.run(), std::runtime_error);
  CHECK(result == "was broken");
}

TEST_CASE("a task that throws lets go of a callback that cannot be told") {
  EventLoop loop;
  const auto held = std::make_shared<bool>(false);
  const Ticket ticket = awaitFailure(&loop).start(loop, [held](const std::string&) { *held = true; });
  CHECK_THROWS_AS(loop.run(), std::runtime_error);
  CHECK(held.use_count() == 1);
  CHECK_FALSE(*held);
}

TEST_CASE("an exception from a task's callback comes out of the loop") {
  EventLoop loop;
  const auto finish = []() -> Task<bool> { co_return true; };
  const Ticket ticket = finish().start(loop, [](bool) { throw std::runtime_error("broken"); });
  CHECK_THROWS_AS(loop.run(), std::runtime_error);
}

}  // namespace
}  // namespace oclsp
