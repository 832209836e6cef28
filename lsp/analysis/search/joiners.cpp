#include "lsp/analysis/search/joiners.hpp"

#include <algorithm>

namespace oclsp::analysis {

Task<std::vector<ProgramPtr>> findJoiners(UnitReader& reader, ProgramPtr origin, SourceId file,
                                          std::string name) {
  const auto joinsIt = [&file](const ProgramPtr& program) {
    return program->inferred && std::ranges::count(program->inferred->leading, file, &Fragment::source) > 0;
  };
  std::vector<ProgramPtr> joiners;
  const bool leadsOthers =
      origin->inferred && origin->units.front().source == file && !origin->inferred->evidence->later.empty();
  if (!joinsIt(origin) && !leadsOthers) co_return joiners;
  const std::vector<SourceId> users = reader.project().openClFilesWith(name, file);
  auto inferring = reader.hooks().infer(users);
  co_await inferring;
  for (const SourceId& user : users)
    std::ranges::copy_if(reader.project().configuration().programsOrAlone(user), std::back_inserter(joiners),
                         joinsIt);
  co_return joiners;
}

}  // namespace oclsp::analysis
