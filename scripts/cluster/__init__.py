"""Tries and measures a cluster on loopback, with a real Temporal, PostgreSQL and SeaweedFS."""
