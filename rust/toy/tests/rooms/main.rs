//! One program for all the rooms, since each program takes a while to link.

mod arena;
mod reader;
mod rewriter;
mod solver;
mod verifier;
mod vm;
mod writer;
