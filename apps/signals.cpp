#include "signals.hpp"

#include <csignal>

namespace freshet {
namespace {

std::atomic<bool> told_to_stop = false;

void stop_on(int signal, unsigned flags) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { told_to_stop = true; };
  action.sa_flags = static_cast<int>(SA_RESTART | flags);
  sigaction(signal, &action, nullptr);
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// It is read before any library is initialised, since UCX, which Open MPI may link, then takes SIGHUP.
bool is_under_nohup = false;
void look_for_nohup() { is_under_nohup = is_ignored(SIGHUP); }
[[gnu::used, gnu::section(".preinit_array")]] void (*const kAtStart)() = look_for_nohup;

}  // namespace

std::atomic<bool>& stop_on_signals(bool saves_checkpoint, bool is_single_process) {
  stop_on(SIGUSR1, 0);
  if (saves_checkpoint) stop_on(SIGTERM, is_single_process ? SA_RESETHAND : 0);
  if (is_under_nohup) std::signal(SIGHUP, SIG_IGN);
  if (saves_checkpoint && !is_under_nohup) stop_on(SIGHUP, 0);
  if (is_single_process) stop_on(SIGINT, SA_RESETHAND);
  return told_to_stop;
}

}  // namespace freshet
