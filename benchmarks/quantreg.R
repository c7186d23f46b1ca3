# Usage: Rscript quantreg.R FOLDER ROWS COLUMNS METHOD SECONDS
# Reads FOLDER/A and FOLDER/y, and writes the median CPU time and the coefficients to FOLDER/fit.
suppressMessages(library(quantreg))
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
rows <- as.integer(arguments[2])
columns <- as.integer(arguments[3])
A <- matrix(readBin(path("A"), "double", rows * columns), rows)
y <- readBin(path("y"), "double", rows)

set.seed(0)
clock <- function() sum(proc.time()[c("user.self", "sys.self")])
ends <- clock()
while (tail(ends, 1) - ends[1] < as.numeric(arguments[5])) {
  fit <- suppressWarnings(rq.fit(A, y, tau = 0.5, method = arguments[4]))
  ends <- c(ends, clock())
}
writeBin(c(median(diff(ends)), as.vector(fit$coefficients)), path("fit"))
