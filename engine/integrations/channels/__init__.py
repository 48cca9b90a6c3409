"""Chat channels: one ingress, and an adapter for each service."""
