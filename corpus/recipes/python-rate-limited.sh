#!/usr/bin/env bash
# The server that holds the data limits the rate of requests.
cat >fetch.py <<'EOF'
import http.server
import threading
import urllib.request


class Limited(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(429)

    def log_message(self, *_):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Limited)
threading.Thread(target=server.serve_forever, daemon=True).start()
print("downloading shard 1 of 40", flush=True)
urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/shard-1.tar")
EOF
python3 fetch.py
