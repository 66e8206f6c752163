// Highlights JavaScript, CSS and HTML.
const hljs = require('highlight.js');
const { installedText, ordersPage, sources } = require('../inputs.js');
const { run } = require('../run.js');

const listings = [
  ...sources().map((text) => [text, 'javascript']),
  [installedText('bootstrap/dist/css/bootstrap-theme.css'), 'css'],
  [ordersPage(30), 'html'],
];

run(24, () => listings.map(([text, language]) => hljs.highlight(text, { language }).value));
