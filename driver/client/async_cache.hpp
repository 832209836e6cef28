#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/event_loop.hpp"

namespace oclsp {

/// Answers that take time to find. Each is worked out once for all who ask, and is kept.
template <typename Question, typename Answer>
class AsyncCache {
 public:
  using AnswerListener = std::function<void(const Answer&)>;
  /// An answer that is not `lasting` serves only those who are waiting for it.
  using Deliver = std::function<void(Answer, bool lasting)>;
  /// Must not deliver before it returns, nor after its ticket is dropped. The ticket is kept with the answer.
  using AnswerFinder = std::function<Ticket(const Question&, Deliver)>;

  AsyncCache(EventLoop& loop, AnswerFinder finder) : loop_(loop), finder_(std::move(finder)) {}

  /// `listener` runs from the loop, unless this object has been destroyed by then.
  void ask(const Question& question, AnswerListener listener) {
    const auto [entry, isNew] = entries_.try_emplace(question);
    entry->second.listeners.push_back(std::move(listener));
    if (isNew) {
      entry->second.work = finder_(question, std::bind_front(&AsyncCache::deliver, this, question));
    } else if (entry->second.answer) {
      tellListeners(entry->second);
    }
  }

  /// Drops the answers to some questions. Those that are being worked out start again.
  void forget(const std::function<bool(const Question&)>& stale) {
    std::vector<std::pair<Question, CachedAnswer>> dropped;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      if (!stale(entry->first)) {
        ++entry;
        continue;
      }
      dropped.emplace_back(entry->first, std::move(entry->second));
      entry = entries_.erase(entry);
    }
    for (auto& [question, entry] : dropped) {
      entry.work.reset();
      for (AnswerListener& listener : entry.listeners) ask(question, std::move(listener));
    }
  }

 private:
  struct CachedAnswer {
    std::shared_ptr<const Answer> answer;
    std::vector<AnswerListener> listeners;
    Ticket work;
  };

  void deliver(Question question, Answer answer, bool lasting) {
    CachedAnswer& entry = entries_.at(question);
    entry.answer = std::make_shared<const Answer>(std::move(answer));
    tellListeners(entry);
    if (!lasting) entries_.erase(question);
  }

  void tellListeners(CachedAnswer& entry) {
    for (AnswerListener& listener : std::exchange(entry.listeners, {})) {
      loop_.post([alive = std::weak_ptr(alive_), answer = entry.answer, listener = std::move(listener)] {
        if (!alive.expired()) listener(*answer);
      });
    }
  }

  EventLoop& loop_;
  AnswerFinder finder_;
  std::map<Question, CachedAnswer> entries_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace oclsp
