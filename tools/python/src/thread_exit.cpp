// At its exit, Python before 3.14 ends a daemon thread that asks for the GIL with `pthread_exit`, which unwinds the
// stack. That can happen wherever the module takes the GIL back or runs Python code, and no frame here survives it:
// destructors would touch Python objects without the GIL, or may not throw. So such a thread sleeps until the process
// ends, as it does in later Pythons.
//
// The unwinder asks the C++ personality routine what to do in each frame. The linker's `--wrap` puts this one before
// it, for the module's own frames alone.
#include <unistd.h>
#include <unwind.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" {

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception*,
                                                _Unwind_Context*);

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                                _Unwind_Exception* exception, _Unwind_Context* context) {
  if ((actions & _UA_FORCE_UNWIND) == 0) return __real___gxx_personality_v0(version, actions, kind, exception, context);
  for (;;) ::pause();
}

/// A daemon thread may still be using the library's static tables, so they are never destroyed.
int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*module*/) { return 0; }
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
