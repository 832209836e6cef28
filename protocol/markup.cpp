#include "protocol/markup.hpp"

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"

namespace oclsp::protocol {
namespace {

size_t runAt(std::string_view text, size_t offset, char c) {
  return std::min(text.find_first_not_of(c, offset), text.size()) - offset;
}

/// Where the next run of exactly `size` times `mark` begins, or npos.
size_t findRun(std::string_view line, size_t from, char mark, size_t size) {
  while ((from = line.find(mark, from)) != npos) {
    const size_t run = runAt(line, from, mark);
    if (run == size && (mark == '`' || line[from - 1] != '\\')) break;
    from += run;
  }
  return from;
}

void appendInline(std::string& out, std::string_view line) {
  for (size_t offset = 0; offset < line.size();) {
    const char c = line[offset];
    if (c == '\\' && offset + 1 < line.size() &&
        std::ispunct(static_cast<unsigned char>(line[offset + 1])) != 0) {
      out += line[offset + 1];
      offset += 2;
      continue;
    }
    const size_t target = c == '[' ? line.find("](", offset) : npos;
    if (const size_t end = line.find(')', target);
        end != npos && line[target - 1] != '\\' && line.find('[', offset + 1) > target) {
      appendInline(out, line.substr(offset + 1, target - offset - 1));
      offset = end + 1;
      continue;
    }
    const bool isMark = c == '`' || c == '*';
    const size_t run = isMark ? runAt(line, offset, c) : 1;
    const size_t close = isMark ? findRun(line, offset + run, c, run) : npos;
    if (close == npos || (c == '*' && isSpace(line[offset + run]))) {
      out.append(run, c);
      offset += run;
      continue;
    }
    std::string_view inner = line.substr(offset + run, close - offset - run);
    if (c == '*') {
      appendInline(out, inner);
    } else {
      const bool padded = inner.size() > 2 && inner.starts_with(' ') && inner.ends_with(' ');
      out += padded ? inner.substr(1, inner.size() - 2) : inner;
    }
    offset = close + run;
  }
}

/// A horizontal rule, or the line under a table's heading.
bool isRule(std::string_view line) {
  return contains(line, "--") && line.find_first_not_of("-|: ") == npos;
}

}  // namespace

std::string plainTextOf(std::string_view markdown) {
  std::string out;
  size_t fence = 0;
  for (size_t begin = 0; begin < markdown.size();) {
    std::string_view line = markdown.substr(begin, markdown.find('\n', begin) - begin);
    begin += line.size() + 1;
    const size_t ticks = runAt(line, 0, '`');
    if (fence > 0 && ticks >= fence && trim(line).size() == ticks) {
      fence = 0;
    } else if (fence > 0) {
      out.append(line).append(1, '\n');
    } else if (ticks >= 3 && line.find('`', ticks) == npos) {
      fence = ticks;
    } else if (!isRule(line) && !(line.empty() && out.ends_with("\n\n"))) {
      const size_t level = runAt(line, 0, '#');
      if (level > 0 && line.substr(level).starts_with(' ')) line.remove_prefix(level + 1);
      appendInline(out, line);
      out += '\n';
    }
  }
  return std::string(trim(out));
}

}  // namespace oclsp::protocol
