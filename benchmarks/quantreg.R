# Usage: Rscript quantreg.R FOLDER ROWS COLUMNS METHOD SECONDS
# Reads FOLDER/A and FOLDER/y, and writes the median time and the coefficients to FOLDER/fit.
suppressMessages(library(quantreg))
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
rows <- as.integer(arguments[2])
columns <- as.integer(arguments[3])
A <- matrix(readBin(path("A"), "double", rows * columns), rows)
y <- readBin(path("y"), "double", rows)

set.seed(0)
seconds <- c()
while (sum(seconds) < as.numeric(arguments[5])) {
  start <- Sys.time()
  fit <- suppressWarnings(rq.fit(A, y, tau = 0.5, method = arguments[4]))
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
writeBin(c(median(seconds), as.vector(fit$coefficients)), path("fit"))
