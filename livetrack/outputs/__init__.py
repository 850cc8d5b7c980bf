"""Where messages go: ZeroMQ, OSC, opentrack, recordings, tables and drawn video."""
