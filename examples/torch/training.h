/* The training loop of a small language model, as PyTorch would dispatch it. */
#pragma once

/* Runs the job's steps, with as many layers as its number of operators asks for. */
void train(void);
