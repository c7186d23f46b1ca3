"""The defences and learners that polysieve is compared with."""
