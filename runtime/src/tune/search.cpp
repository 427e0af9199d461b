#include "tune/search.hpp"

#include "opencl/disk_cache.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "tune/background.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

using State = MergedBuild::State;

/// A shorter launch is mostly latency, which hides any difference.
constexpr double shortestTunedSeconds = 25e-6;
/// Where the model expects a short launch, a time below this is more likely its small uploads.
constexpr double shortestSurprise = 250e-6;

/// Builds take processor time, and can delay an exit, so a kernel has to earn them first. On a CPU
/// they take that time from the kernel itself.
double secondsBeforeTuning(const ClDevice& device) {
  return device.kind == DeviceKind::Cpu ? 1 : 10e-3;
}

/// The part of a launch's time that a better program could shorten. A short time is mostly the
/// wait itself, so there the model is believed too, and little is to be gained.
double shareOfDevice(double measured, double expected) {
  constexpr double waitSeconds = 10e-6;
  constexpr double launchSeconds = 5e-6;
  if (measured >= 6 * waitSeconds) return measured;
  return std::max(std::min(measured - waitSeconds, 3 * expected) - launchSeconds, 0.0) / 2;
}

std::string microseconds(double seconds) { return concat(std::int64_t(seconds * 1e6), " us"); }

} // namespace

Search::Search(MergedBuilds& builds, const Workload& workload, const Candidate& forced)
    : builds_(builds), device_(workload.device), facts_(workload.facts), size_(workload.size),
      bytes_(workload.bytes) {
  enter(forced);
}

Search::Search(MergedBuilds& builds, const Workload& workload, std::string recordKey,
               Ranking ranking, double expectedSeconds)
    : builds_(builds), device_(workload.device), facts_(workload.facts), size_(workload.size),
      bytes_(workload.bytes), recordKey_(std::move(recordKey)), expectedSeconds_(expectedSeconds) {
  const char* const name = builds.kernel().name;
  const std::optional<std::string> record =
      recordKey_.empty() ? std::nullopt : DiskCache::configured().load(recordKey_);
  const std::optional<Candidate> read = record ? Candidate::parse(*record) : std::nullopt;
  if (const std::optional<Candidate> winner = read ? fitCandidate(workload, *read) : std::nullopt) {
    enter(*winner);
    logDebug("'", name, "' runs as ", winner->text(), ", which won in an earlier process");
    return;
  }
  if (!recordKey_.empty()) phase_ = Phase::Watching;
  isRanked_ = ranking == Ranking::Now;
  isRanked_ ? startFrom(rankCandidates(workload)) : enter({});
}

void Search::startFrom(const std::vector<Candidate>& ranked) {
  isRanked_ = true;
  entrants_.clear();
  for (const Candidate& candidate : ranked) enter(candidate);
  // On a CPU, a launch that is too short to merge is as good as it will get.
  if (device_.kind == DeviceKind::Cpu && entrants_.size() == 1) phase_ = Phase::Done;
  logDebug("'", builds_.kernel().name, "' starts as ", leader().candidate.text(),
           entrants_.size() == 1 && leader().build == nullptr
               ? ": merging is not expected to speed up this launch"
               : ", the model's guess");
}

Workload Search::workload() const { return {device_, builds_.code(), facts_, size_, bytes_}; }

void Search::enter(const Candidate& candidate) {
  if (!entrants_.empty()) waiting_.push_back(entrants_.size());
  entrants_.push_back({candidate, candidate.shape
                                      ? &builds_.find(*candidate.shape, facts_, candidate.group)
                                      : nullptr});
}

bool Search::isLongEnoughToTune() const {
  return latestSeconds_ >= (entrants_.size() == 1 ? shortestSurprise : shortestTunedSeconds);
}

bool Search::isTuning() const {
  const State state = leader().build != nullptr ? leader().build->state.load() : State::Ready;
  if (state == State::Queued) return true;
  if (phase_ != Phase::Watching) return phase_ != Phase::Done;
  return !isRanked_ || state == State::Unbuilt || isLongEnoughToTune();
}

bool Search::needs(const MergedBuild& build) const {
  return isDone() ? leader().build == &build
                  : std::ranges::count(entrants_, &build, &Entrant::build) != 0;
}

std::size_t Search::next() {
  ++launches_;
  if (!isDone()) builds_.earn(earnings_);
  if (ranking_.valid() && ranking_.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
      !isExiting()) {
    startFrom(ranking_.get());
    spendEarnings();
  }
  if (phase_ != Phase::Watching && phase_ != Phase::Done) advance();
  return contest_.next();
}

void Search::spendEarnings() {
  if (isRanked_ && isLongEnoughToTune()) {
    startPhase(Phase::Shapes, {});
  } else if (leader().build != nullptr) {
    builds_.buildLaterIfEarned(*leader().build);
  } else if (!isRanked_ && !ranking_.valid()) {
    const auto rank = std::make_shared<std::packaged_task<std::vector<Candidate>()>>(
        [workload = workload()] { return rankCandidates(workload); });
    ranking_ = rank->get_future();
    if (!buildInBackground([rank] { (*rank)(); }, Urgency::First)) (*rank)();
  }
}

void Search::advance() {
  const auto stateOf = [&](std::size_t entrant) {
    return entrants_[entrant].build != nullptr ? entrants_[entrant].build->state.load()
                                               : State::Ready;
  };
  const auto unbuilt = std::ranges::find(waiting_, State::Unbuilt, stateOf);
  if (stateOf(contest_.leader()) == State::Unbuilt) {
    builds_.buildLaterIfEarned(*leader().build);
  } else if (unbuilt != waiting_.end()) {
    builds_.buildLaterIfEarned(*entrants_[*unbuilt].build);
  }
  if (contest_.hasChallenger() || stateOf(contest_.leader()) < State::Ready) return;
  std::erase_if(waiting_, [&](std::size_t entrant) { return stateOf(entrant) == State::Failed; });
  const auto ready = std::ranges::find(waiting_, State::Ready, stateOf);
  if (ready != waiting_.end()) {
    if (stateOf(contest_.leader()) == State::Failed) {
      contest_ = Contest(*ready);
    } else {
      contest_.challenge(*ready);
    }
    waiting_.erase(ready);
  } else if (waiting_.empty() && phase_ == Phase::Shapes) {
    startPhase(Phase::Details, otherDetails(workload(), leader().candidate));
  } else if (waiting_.empty() && phase_ == Phase::Details) {
    startPhase(Phase::Groups, otherGroups(workload(), leader().candidate));
  } else if (waiting_.empty()) {
    finish();
  }
}

void Search::startPhase(Phase phase, const std::vector<Candidate>& newcomers) {
  phase_ = phase;
  for (const Candidate& candidate : newcomers) enter(candidate);
}

void Search::finish() {
  phase_ = Phase::Done;
  const std::string winner = leader().candidate.text();
  logDebug("chose ", winner, " for '", builds_.kernel().name, "', from ", entrants_.size(),
           " candidates in ", launches_, " launches");
  DiskCache::configured().store(recordKey_, winner);
}

void Search::record(std::optional<std::size_t> entrant, double seconds, int passes) {
  latestSeconds_ = seconds / passes;
  earnings_ = shareOfDevice(latestSeconds_, expectedSeconds_);
  builds_.earn(earnings_ * (passes - 1));
  // A queued launch's time stands for those since the last that was timed.
  const std::size_t launches = launches_ - std::exchange(launchesWhenTimed_, launches_);
  if (phase_ == Phase::Watching && isTuning()) {
    totalSeconds_ += seconds * double(std::max<std::size_t>(launches, 1));
    if (totalSeconds_ < secondsBeforeTuning(device_) || launches_ < 3) return;
    spendEarnings();
  }
  const std::size_t leader = contest_.leader();
  if (const auto verdict = entrant ? contest_.record(*entrant, latestSeconds_) : std::nullopt) {
    logDebug("'", builds_.kernel().name, "' took ", microseconds(verdict->challengerSeconds),
             " as ", entrants_[verdict->challenger].candidate.text(), ", and ",
             microseconds(verdict->leaderSeconds), " as ", entrants_[leader].candidate.text());
  }
}

} // namespace kiln::detail
