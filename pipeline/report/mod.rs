//! Output: tables, named SQL reports and the HTML page.
