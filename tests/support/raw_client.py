"""A client that writes to the server whatever it is given, for malformed input and the life cycle."""

import asyncio
import json
import subprocess
import threading

from tests.support import lsp


def _not_json(constant):
    raise ValueError(f"the server sent {constant}")


class RawClient(lsp.Client):
    async def spawn(self, command):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self.folder)
        self._reader = threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True)
        self._reader.start()

    def _read(self, loop):
        with self.process.stdout as output:
            while header := output.readline():
                length = int(header.removeprefix(b"Content-Length:"))
                while output.readline().strip():
                    pass
                message = json.loads(output.read(length), parse_constant=_not_json)
                loop.call_soon_threadsafe(self._deliver, message)

    def _deliver(self, message):
        self.inbox.put_nowait(message)
        if "method" in message and "id" in message:
            self._send({"id": message["id"], "result": self.answers.get(message["method"])})

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def send_request(self, request_id, method, params):
        self._send({"id": request_id, "method": method, "params": params})

    async def exit_status(self):
        return self.process.wait(lsp.TIMEOUT)

    async def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self._reader.join(lsp.TIMEOUT)
