"""Uses three events after their release, while other threads make and release many."""

import ctypes
import threading
import time

# No call can bypass a global loader, so the checker keeps each dead handle from the driver.
cl = ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
cl.clCreateContextFromType.restype = cl.clCreateUserEvent.restype = ctypes.c_void_p
cl.clCreateUserEvent.argtypes = [ctypes.c_void_p, ctypes.c_void_p]
cl.clRetainEvent.argtypes = cl.clReleaseEvent.argtypes = [ctypes.c_void_p]
context = cl.clCreateContextFromType(None, ctypes.c_ulong(2), None, None, None)


def churn() -> None:
    for _ in range(500):
        cl.clReleaseEvent(cl.clCreateUserEvent(context, None))


threads = [threading.Thread(target=churn) for _ in range(3)]
for thread in threads:
    thread.start()
first = cl.clCreateUserEvent(context, None)  # FIRST MADE
second = cl.clCreateUserEvent(context, None)  # SECOND MADE
for thread in threads:
    thread.join()
cl.clReleaseEvent(first)  # FIRST RELEASED
cl.clReleaseEvent(second)  # SECOND RELEASED
cl.clRetainEvent(first)  # FIRST USED
cl.clRetainEvent(second)  # SECOND USED

# The thread that reads frames ends meanwhile. A failed call leaves no place for the next.
time.sleep(0.2)
cl.clCreateUserEvent(None, None)
later = cl.clCreateUserEvent(context, None)  # LATER MADE
cl.clReleaseEvent(later)  # LATER RELEASED
cl.clRetainEvent(later)  # LATER USED
