#include <new>

#include <freshet/group.hpp>

#include "comm/collectives.hpp"

namespace freshet {

Group::Group(std::unique_ptr<Collectives> collectives)
    : collectives_(std::move(collectives)), rank_(collectives_->rank()), size_(collectives_->size()) {}
Group::Group(Group&& other) noexcept = default;
Group& Group::operator=(Group&& other) noexcept = default;
Group::~Group() = default;

std::uint64_t Group::bytes_sent() const { return collectives_->bytes_sent(); }
std::uint64_t Group::messages_sent() const { return collectives_->messages_sent(); }

Group Group::duplicate() {
  collectives_->barrier(Operation::duplicate);  // else MPI would wait for a rank that has failed
  return Group(collectives_->duplicate());
}

void Group::together(FunctionRef<void()> work) {
  any_together([&] { return work(), false; });
}

bool Group::any_together(FunctionRef<bool()> work) {
  bool mine = false;
  try {
    mine = work();
  } catch (SharedFailure const&) {
    throw;
  } catch (UsageError const& error) {
    collectives_->fail(error.what(), true);
  } catch (std::bad_alloc const&) {
    collectives_->fail("out of memory", false);
  } catch (std::exception const& error) {
    collectives_->fail(error.what(), false);
  }
  // This also tells of a failure after the work's last collective.
  return reduce_as(Operation::end, mine, [](bool a, bool b) { return a || b; });
}

std::string Group::broadcast(std::string const& text) {
  auto const all = gather_everywhere(is_root() ? std::vector(text.begin(), text.end()) : std::vector<char>());
  return {all.begin(), all.end()};
}

void Group::run(Reduction const& reduction, Payloads const* payloads) {
  collectives_->run(reduction, payloads);
}

void Group::gather(Call call, ByteSpan mine, Allocate allocate) {
  collectives_->gather(call, mine, allocate);
}

}  // namespace freshet
