"""What the rules between the configuration and the measurements do to each sample or case."""
