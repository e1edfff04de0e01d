//! A real process on a real disk. `ROUNDS` sets how often the kills and power cuts are repeated.

mod changing;
mod clocks;
mod command_line;
mod customers;
mod disks;
mod erasing;
mod floods;
mod interruptions;
mod nodes;
mod postgres;
mod relay;
mod rollout;
mod server;
mod signals;
mod starting;
