// A callable passed by reference: no allocation, and no template in the callee.
#pragma once

#include <type_traits>
#include <utility>

namespace freshet {

template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
  requires std::is_invocable_r_v<Result, F const&, Args...> FunctionRef(F const& callable)
      : callable_(&callable), call_([](void const* target, Args... args) -> Result {
          return (*static_cast<F const*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  void const* callable_;
  Result (*call_)(void const*, Args...);
};

}  // namespace freshet
