#include "base/os/run_tool.hpp"

#include <string_view>
#include <utility>

namespace oclsp {

ToolRun runTool(const std::vector<std::string>& command, std::string input,
                std::optional<Milliseconds> limit) {
  EventLoop loop;
  ToolRun run;
  const auto ended = [&](const ProcessEnd& end) {
    run.end = end;
    loop.stop();
  };
  ChildProcess tool(loop, command, {[&run](std::string_view part) { run.output += part; }, ended});
  if (!input.empty()) tool.write(std::move(input));
  tool.closeInput();
  Timer deadline(loop);
  if (limit) {
    deadline.start(*limit, [&] {
      run.timedOut = true;
      loop.stop();
    });
  }
  loop.run();
  return run;
}

}  // namespace oclsp
