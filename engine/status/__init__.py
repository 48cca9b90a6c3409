"""What the monitors, the doctor and setup show."""
