export const confirmation = (order) => `We have recieved order ${order}.`;
export const shipped = (order) => `Order ${order} is on its way.`;
