"""Takes the steps of WriteLock.tla on the aiorwlock that Python finds, for `tlawitness drive`."""

import asyncio
import json
import sys

import aiorwlock


class Refused(Exception):
    pass


class Writer:
    """One task. It steps `acquire()` by hand, so that the witness and not the event loop decides when it resumes."""

    def __init__(self, lock):
        self.lock, self.acquiring, self.wake_up, self.holds = lock, None, None, False
        self.requests = asyncio.Queue()
        self.task = asyncio.create_task(self.serve())

    async def serve(self):
        # The lock knows its owner by the current task, so every call is made from this one.
        while True:
            action, answer = await self.requests.get()
            try:
                answer.set_result(getattr(self, action.lower())())
            except Exception as error:
                answer.set_exception(error)

    async def take(self, action):
        answer = asyncio.get_running_loop().create_future()
        self.requests.put_nowait((action, answer))
        await answer

    def acquire(self):
        if self.pc() != "idle":
            raise Refused("this task has asked already")
        self.acquiring = self.lock.acquire()
        self.advance()

    def resume(self):
        if self.pc() != "woken":
            raise Refused("the lock has not woken this task")
        self.advance()

    def release(self):
        try:
            self.lock.release()
        except RuntimeError as error:
            raise Refused(str(error)) from error
        self.holds = False

    def advance(self):
        try:
            self.wake_up = self.acquiring.send(None)
        except StopIteration:
            self.wake_up, self.holds = None, True

    def pc(self):
        if self.wake_up is None:
            return "holding" if self.holds else "idle"
        return "woken" if self.wake_up.done() else "waiting"


async def main():
    lock, writers = aiorwlock.RWLock(fast=True).writer, {}
    for line in sys.stdin:
        step, reply = json.loads(line), {}
        if step["action"] == "Init":
            writers = {name: Writer(lock) for name in step["constants"]["Tasks"]}
        else:
            try:
                await writers[step["args"][0]].take(step["action"])
            except Refused as refusal:
                reply["refused"] = str(refusal)
        reply["state"] = {"pc": {name: writer.pc() for name, writer in writers.items()}, "Locked": lock.locked}
        print(json.dumps(reply), flush=True)


asyncio.run(main())
