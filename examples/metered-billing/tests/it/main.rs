mod any_order;
mod chain;
mod command_line;
mod fixture;
mod nodes;
mod rules;
mod simulated;
