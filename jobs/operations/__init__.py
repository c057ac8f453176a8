"""What a user can ask for. Each operation authorises, writes, audits and enqueues at once."""
