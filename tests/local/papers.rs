//! Figures and tables in the layouts of papers.
