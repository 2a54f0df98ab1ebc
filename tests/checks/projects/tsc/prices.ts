export const total: number = "41";
