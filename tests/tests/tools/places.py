"""Makes the same mistake at several places, through ctypes. Each of those lines has a comment."""

import ctypes
import os
import threading
import time
import warnings

released, held = ctypes.CDLL("libOpenCL.so.1"), ctypes.PyDLL("libOpenCL.so.1")
released.clCreateContextFromType.restype = released.clCreateUserEvent.restype = ctypes.c_void_p
context = ctypes.c_void_p(
    released.clCreateContextFromType(None, ctypes.c_ulong(2), None, None, None)
)


def in_a_thread() -> None:
    for _ in range(200):
        released.clFlush(None)  # THREAD


released.clFlush(None)  # RELEASED
held.clFlush(None)  # HELD
# By now the thread that read the first line has ended.
time.sleep(0.2)
released.clFlush(None)  # LATER
# A child has no such thread, though its parent's is waiting.
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    released.clFlush(None)  # CHILD
    os._exit(0)
os.wait()
threads = [threading.Thread(target=in_a_thread) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

# A driver's thread runs Python in the first callback. The second is `clFinish` itself.
called = threading.Event()


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
def callback(event: int, status: int, data: int) -> None:
    released.clFlush(None)  # CALLBACK
    called.set()


event = ctypes.c_void_p(released.clCreateUserEvent(context, None))
released.clSetEventCallback(event, 0, callback, None)
released.clSetEventCallback(event, 0, released.clFinish, None)
released.clSetUserEventStatus(event, 0)
called.wait()

# The holder of the GIL waits for a thread that makes a mistake without it.
libc = ctypes.PyDLL(None)
native = ctypes.c_ulong()
libc.pthread_create(ctypes.byref(native), None, released.clRetainContext, None)
libc.pthread_join(native, None)
print("ended")
