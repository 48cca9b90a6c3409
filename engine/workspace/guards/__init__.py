"""What may leave the machine. A guard that cannot tell says no."""
