mod any_order;
mod chain;
mod command_line;
mod fixture;
mod rules;
mod simulated;
