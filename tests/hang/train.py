"""A job for torchrun in which one rank goes wrong, or is only slow: train.py CASE [TIMEOUT]

A comment `# at: CASE` marks the line that the report must name.
"""

import ctypes
import datetime
import http.server
import os
import signal
import sys
import tempfile
import threading
import time

import torch
import torch.distributed as dist

CASE = sys.argv[1]
SLOW_SECONDS = 12
cache_lock = threading.Lock()


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 6

    def __getitem__(self, index):
        if CASE == "loader" and rank == 1 and index == 3:
            with cache_lock:  # at: loader
                pass
        if CASE == "slow-loader" and rank == 1 and index == 3:
            for_a_while(lambda: sum(range(100000)))
        return torch.ones(4)


def for_a_while(work):
    end = time.monotonic() + SLOW_SECONDS
    while time.monotonic() < end:
        work()


def write_state():
    with tempfile.TemporaryFile() as file:
        torch.save(torch.ones(100000), file)
        os.fsync(file.fileno())
    time.sleep(0.3)


def keep_gil():
    ctypes.PyDLL(None).sleep(3600)  # at: gil-thread


def go_wrong():
    if CASE in ("sleep", "ddp"):
        time.sleep(3600)  # at: sleep ddp
    elif CASE == "stop":
        os.kill(os.getpid(), signal.SIGSTOP)  # at: stop
    elif CASE == "gil":
        ctypes.PyDLL(None).sleep(3600)  # at: gil
    elif CASE == "gil-thread":
        threading.Timer(0.1, keep_gil).start()
        time.sleep(0.5)
    elif CASE == "read":
        os.read(os.pipe()[0], 1)  # at: read
    elif CASE == "spin":
        while not os.environ.get("NEVER"):  # at: spin
            pass  # at: spin
    elif CASE == "different":
        dist.broadcast(torch.ones(4), src=0)  # at: different


def be_slow():
    if CASE == "checkpoint":
        for_a_while(write_state)
    elif CASE == "compile":
        for_a_while(lambda: torch.compile(lambda x: x.sin() + 1, backend="aot_eager")(torch.ones(2)))
    elif CASE == "server":
        server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
        threading.Timer(SLOW_SECONDS, server.shutdown).start()
        server.serve_forever()


dist.init_process_group("gloo", timeout=datetime.timedelta(seconds=int(sys.argv[2]) if sys.argv[2:] else 600))
rank = dist.get_rank()
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1)) if CASE == "ddp" else None
cache_lock.acquire()
for step, batch in enumerate(torch.utils.data.DataLoader(Samples(), num_workers=int("loader" in CASE))):
    if step == 2:
        print(f"rank {rank} is at step 2", flush=True)
    if step == 3 and rank == 0:
        be_slow()
    if step == 3 and rank == 1:
        go_wrong()
        if CASE == "skip":
            continue
        if CASE == "early":
            break
    if model:
        model(batch).sum().backward()
    else:
        dist.all_reduce(batch)
if CASE == "traffic":
    for _ in range(6000):
        dist.all_reduce(batch)
dist.barrier()  # at: skip early
dist.destroy_process_group()
