// Loads a web framework's workload over loopback. It speaks HTTP on a bare socket, because Node's
// client costs about as much as a server and would take half of the profile.
const net = require('node:net');
const { orders } = require('./inputs.js');

/**
 * @param {string} target The method and the path.
 * @param {string} body
 */
function request(target, body = '', connection = 'keep-alive') {
  const content = body && `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\n`;
  return `${target} HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\nConnection: ${connection}\r\n${content}\r\n${body}`;
}

const requests = orders(50).flatMap((order) => [
  request(`GET /orders/${order.id}`),
  request(`GET /orders?status=${order.status}&limit=5`),
  request('POST /quotes', JSON.stringify(order)),
]);
const pipeline = Buffer.from(requests.join('') + request('GET /orders/0', '', 'close'));

/**
 * Sends the requests down one connection.
 * @param {number} port
 * @returns {Promise<{ toJSON(): string }>} The responses, which are decoded only if they are hashed.
 */
exports.visitShop = (port) =>
  new Promise((resolve, reject) => {
    /** @type {Buffer[]} */
    const chunks = [];
    const toJSON = () => Buffer.concat(chunks).toString().replace(/^Date: .*/gm, '');
    net
      .connect(port, '127.0.0.1')
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => resolve({ toJSON }))
      .on('error', reject)
      .write(pipeline);
  });
