"""Talking to a server. Start at `sans_io`, which lets one core serve blocking and async callers.

`routes` is the core of the HTTP clients in `http`, and `sockets` has the WebSocket's.
`tls` has the certificates that they trust.
"""
