// Scrapes a page, changes it and serialises it.
const cheerio = require('cheerio');
const { ordersPage } = require('../inputs.js');
const { run } = require('../run.js');

const html = ordersPage(200);

run(39, () => {
  const $ = cheerio.load(html);
  const scraped = $('article.order')
    .toArray()
    .map((order) => [$(order).find('h2 a').attr('href'), $(order).find('td.price').first().text()]);
  $('.returned').remove();
  $('a').addClass('link').attr('rel', 'nofollow');
  return [scraped, $.html()];
});
