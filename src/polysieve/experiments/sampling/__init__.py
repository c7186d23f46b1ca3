"""The stages that make data: generate, contaminate, adapt and reference."""
